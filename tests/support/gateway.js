// Stands before a browser's debugging port as a hosting service does, and prints its own port. It serves TLS under the
// path /browser, and demands the token in the query and the key in a header. Arguments: key file, certificate file, port.
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { pipeline } from "node:stream";

const [key, cert, port] = process.argv.slice(2);

/** The path to ask the browser for, if the request is let in. */
function admit({ url, headers }) {
  const { pathname, searchParams } = new URL(url, "https://gateway");
  const isLetIn = searchParams.get("token") === "token-of-the-path" && headers["x-api-key"] === "key-of-the-header";
  return isLetIn && pathname.startsWith("/browser/") ? pathname.slice("/browser".length) : null;
}

const refusal = ({ url, headers }) => `no entry for ${url} with ${headers["x-api-key"]}`;

const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (asked, answer) => {
  const path = admit(asked);
  if (!path) return answer.writeHead(401).end(refusal(asked));
  request({ host: "127.0.0.1", port, path }, (got) => got.pipe(answer.writeHead(got.statusCode))).end();
});

server.on("upgrade", (asked, client) => {
  const [path, why] = [admit(asked), refusal(asked)];
  if (!path) return client.end(`HTTP/1.1 401 Unauthorized\r\nContent-Length: ${why.length}\r\n\r\n${why}`);
  const browser = connect({ port: Number(port), host: "127.0.0.1", noDelay: true });
  // Chrome answers only to an IP address.
  const headers = Object.entries({ ...asked.headers, host: "127.0.0.1" }).map(([name, value]) => `${name}: ${value}\r\n`);
  browser.write(`GET ${path} HTTP/1.1\r\n${headers.join("")}\r\n`);
  pipeline(client, browser, client, () => {});
});

server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
