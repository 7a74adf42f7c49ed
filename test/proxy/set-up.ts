import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { connect } from "node:net";
import { createFakeDiscord } from "routecord/testing";
import { onTestFinished, vi } from "vitest";
import { startProxy } from "../../src/proxy/proxy.ts";
import { listen, ok, TOKEN } from "../client/scripted-server.ts";

export const CHANNEL = "/api/v10/channels/1200000000000000001";
export const MESSAGES = `${CHANNEL}/messages`;
export const BOT = { authorization: `Bot ${TOKEN}` };
export const JSON_BOT = { ...BOT, "content-type": "application/json" };

export const until = (check) => vi.waitFor(check, { timeout: 10_000, interval: 5 });

/** A proxy that lasts as long as the test, with a caller that sends exactly what it is given. */
export async function proxyTo(upstream, settings = {}) {
  const log = [];
  const proxy = await startProxy({ port: 0, upstream, log: (line) => log.push(line), ...settings });
  let closing;
  const close = (deadline) => (closing ??= proxy.close(deadline));
  onTestFinished(() => close(AbortSignal.abort()));
  const port = Number(new URL(proxy.origin).port);

  /** The request is left open, for the test to write and end. */
  function open(method, path, headers = BOT) {
    const request = httpRequest({ host: "127.0.0.1", port, method, path, headers, agent: false });
    const answer = once(request, "response").then(async ([response]) => {
      const bytes = Buffer.concat(await response.toArray());
      return {
        status: response.statusCode,
        headers: response.headers,
        bytes,
        get json() {
          return JSON.parse(bytes);
        },
      };
    });
    answer.catch(() => {});
    // A refused body may still be going out after its answer, when the request has let go of it.
    request.on("error", () => {}).on("socket", (socket) => socket.on("error", () => {}));
    return { request, answer };
  }

  function send(method, path, body, headers = body === undefined ? BOT : JSON_BOT) {
    const bytes = typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body;
    const length = bytes && { "content-length": Buffer.byteLength(bytes) };
    const { request, answer } = open(method, path, {
      connection: "keep-alive",
      ...length,
      ...headers,
    });
    request.end(bytes);
    return answer;
  }

  const metrics = async () => String((await send("GET", "/metrics")).bytes);
  const metric = async (name) =>
    Number(new RegExp(`^routecord_proxy_${name} (.*)$`, "m").exec(await metrics())[1]);
  async function reaches(name, value) {
    await until(async () => {
      const found = await metric(name);
      if (found !== value) throw new Error(`${name} is ${found}, not ${value}`);
    });
  }
  const socket = () => connect(port, "127.0.0.1").on("error", () => {});
  return { origin: proxy.origin, close, log, open, send, metrics, metric, reaches, socket };
}

/** In front of a server that gives these answers in turn, and the last one from then on. */
export async function proxyToScript(script = [ok], settings = {}) {
  const seen = [];
  const { baseUrl, server } = await listen(async (request, response) => {
    const { method, url, headers } = request;
    const got = { method, url, headers, bytes: Buffer.concat(await request.toArray()), response };
    script[Math.min(seen.push(got), script.length) - 1](response);
  });
  const upstream = new URL(baseUrl).origin;
  return { ...(await proxyTo(upstream, settings)), seen, server, upstream };
}

export async function proxyToFake(options = {}, settings = {}) {
  const fake = await createFakeDiscord(options);
  onTestFinished(() => fake.close());
  return { ...(await proxyTo(fake.origin, settings)), fake };
}

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));
export const statuses = (answers) => answers.map(({ status }) => status);
