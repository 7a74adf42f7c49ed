import { once } from "node:events";
import { createServer } from "node:http";
import { createClient, memoryStore } from "routecord";
import { onTestFinished } from "vitest";

export const TOKEN = "MTIzNDU2.bot-secret.xyz";
export const HOOK_TOKEN = "hook-secret_0123456789";

/** Each with the `fetch` option that selects it. */
export const transports = [
  ["undici", undefined],
  ["fetch", fetch],
];

/** An answer. A string or bytes goes out as it is, anything else as JSON. */
export function reply(status, body, headers) {
  return (response) => {
    const isRaw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
    response.writeHead(status, {
      ...(!isRaw && { "content-type": "application/json" }),
      ...headers,
    });
    response.end(isRaw ? body : JSON.stringify(body));
  };
}

export const ok = reply(200, { id: "1" });
export const reset = (response) => response.socket.resetAndDestroy();
export const hangUp = (response) => response.socket.end();
export const stall = () => {};
export const stallBody = (response) => response.writeHead(200, { "content-length": 9 }).write("{");
export const truncate = (response) =>
  response.writeHead(200, { "content-length": 9 }).write("{", () => response.socket.end());
export const tooMany = (seconds) =>
  reply(
    429,
    { message: "Slow down", retry_after: seconds, global: false },
    { "x-ratelimit-scope": "user" },
  );

/** A loopback server that lasts as long as the test. */
export async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, baseUrl: `http://127.0.0.1:${server.address().port}/api/v10` };
}

/** A client on a server that gives these answers in turn, and the last one from then on. */
export async function scripted(script = [ok], options = {}) {
  const seen = [];
  const { server, baseUrl } = await listen((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      const { method, headers } = request;
      const bytes = Buffer.concat(chunks);
      const got = {
        method,
        url: request.url.replace("/api/v10", ""),
        headers,
        bytes,
        get json() {
          return JSON.parse(bytes);
        },
        form: () => new Response(bytes, { headers }).formData(),
      };
      script[Math.min(seen.push(got), script.length) - 1](response, got);
    });
  });
  const settings = { token: TOKEN, baseUrl, store: memoryStore(), ...options };
  const discord = createClient(settings);
  const { request, close, limits } = discord;
  onTestFinished(() => close());
  /** What the whole limiter holds. A client's own `inspect` would not show a call that leaked there. */
  const inspectLimiter = () => settings.store.join(baseUrl, "", undefined).scheduler.inspect();
  return { discord, request, close, limits, inspectLimiter, seen, server, baseUrl };
}

/** What a promise rejects with. */
export function failure(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`resolved with ${JSON.stringify(value)}`)),
    (error) => error,
  );
}
