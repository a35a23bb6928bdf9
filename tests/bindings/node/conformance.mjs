// Node's runner of the conformance fixture. It uses the typed methods.
import { Session, WellwornError } from "wellworn";

const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

function send(session, { tool, host, untyped }, params) {
  if (untyped) return session.call(tool, params);
  return tool ? session[camel(tool)](params) : session[camel(host)](...Object.values(params));
}

async function run({ settings, calls }) {
  const [outcomes, steps] = [[], []];
  const session = new Session({ ...settings, onStep: (step) => steps.push(step) });
  let runId = "";
  for (const call of calls) {
    try {
      const result = await send(session, call, JSON.parse(JSON.stringify(call.params).replaceAll("$runId", runId)));
      runId = result?.runId ?? runId;
      outcomes.push({ result });
    } catch (error) {
      if (!(error instanceof WellwornError)) throw error;
      outcomes.push({ code: error.code, message: error.message, candidates: error.candidates });
    }
  }
  await session.close();
  return { calls: outcomes, steps };
}

const sessions = [];
for (const planned of JSON.parse(process.argv[2])) sessions.push(await run(planned));
console.log(JSON.stringify(sessions));
