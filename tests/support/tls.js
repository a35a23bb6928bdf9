// Puts TLS in front of a loopback port, and prints its own. Arguments: key file, certificate file, port.
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";

const [key, cert, port] = process.argv.slice(2);
const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (client) =>
  pipeline(client, connect(Number(port), "127.0.0.1"), client, () => {}),
);
server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
