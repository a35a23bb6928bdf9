// What a person who has studied a site would write in place of a browser: its requests, and nothing more.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";

/** Keeps its cookies and its connections, and follows redirects. */
export class Client {
  /** @type {Map<string, string>} */
  #cookies = new Map();
  #agent = new Agent({ keepAlive: true });

  /**
   * A GET, or with fields a POST.
   * @param {string} url
   * @param {Record<string, string>} [fields]
   * @returns {Promise<string>}
   */
  async send(url, fields) {
    const body = fields && `${new URLSearchParams(fields)}`;
    const cookie = [...this.#cookies].map((pair) => pair.join("=")).join("; ");
    const form = body && {
      "content-type": "application/x-www-form-urlencoded",
      origin: new URL(url).origin,
      referer: url,
    };
    const sent = request(url, { method: body ? "POST" : "GET", agent: this.#agent, headers: { cookie, ...form } });
    /** @type {import("node:http").IncomingMessage[]} */
    const [answer] = await once(sent.end(body), "response");
    for (const line of answer.headers["set-cookie"] ?? []) {
      const [, name, value] = /^([^=]*)=([^;]*)/.exec(line) ?? [];
      this.#cookies.set(name, value);
    }
    const [page, { location }] = [await text(answer), answer.headers];
    assert((answer.statusCode ?? 500) < 400, `${url} answered ${answer.statusCode}`);
    return location ? this.send(new URL(location, url).href) : page;
  }

  close() {
    this.#agent.destroy();
  }
}

/**
 * The value of the page's last field of this name.
 * @param {string} page
 * @param {string} name
 */
export function valueIn(page, name) {
  const field = page.match(new RegExp(`<input[^>]*name="${name}"[^>]*>`, "g"))?.at(-1) ?? "";
  return /value="([^"]*)"/.exec(field)?.[1] ?? "";
}
