// The official MCP client, driven by lines of JSON. See tests/command/mcp/client.rs.
import { createInterface } from "node:readline";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [mode, asks, command, ...args] = process.argv.slice(2);
const capabilities = asks === "asks" ? { elicitation: { form: {} } } : {};
const client = new Client({ name: "relay", version: "1" }, { capabilities, versionNegotiation: { mode } });
let [answers, questions] = [[], []];

if (capabilities.elicitation) {
  client.setRequestHandler("elicitation/create", ({ params }) => {
    questions.push(params);
    return answers.shift();
  });
}

async function call(order) {
  [answers, questions] = [order.answers ?? [], []];
  const [progress, stop] = [[], new AbortController()];
  const onprogress = ({ message }) =>
    message !== "still waiting" && progress.push(message) === order.cancelAfter && stop.abort();
  const options = { onprogress, signal: stop.signal, timeout: 600_000 };
  const result = await client.callTool({ name: order.tool, arguments: order.arguments }, options).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
  return { ...result, progress, questions };
}

// An address stands for the command, with the token as its argument.
const requestInit = { headers: { Authorization: `Bearer ${args[0]}` } };
await client.connect(
  command.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(command), { requestInit })
    : new StdioClientTransport({ command, args, env: process.env }),
);
const met = { version: client.getNegotiatedProtocolVersion(), instructions: client.getInstructions() };
console.log(JSON.stringify({ ...(await client.listTools()), ...met }));
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await call(JSON.parse(line))));
}
await client.close();
