// Prints the median time of a call that does no work, in microseconds.
import { Session } from "wellworn";

const session = new Session();
const spans = [];
for (let i = 0; i < Number(process.argv[2]); i++) {
  const start = performance.now();
  await session.listTabs();
  spans.push(performance.now() - start);
}
await session.close();
console.log(`Node\t${spans.sort((a, b) => a - b)[spans.length >> 1] * 1000}`);
