import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { memoryStore, connect as connectNode } from "../../src/client/node.ts";
import { connect as connectWeb } from "../../src/client/web.ts";

export const TOKEN = "MTIzNDU2.bot-secret.xyz";
export const HOOK_TOKEN = "hook-secret_0123456789";

export const transports = [
  ["undici", connectNode],
  ["fetch", connectWeb],
];

function endpoint(line, wire, extra) {
  const [method, path] = line.split(" ");
  const major = path.includes("{webhook_token}")
    ? "webhook_id+webhook_token"
    : /^\/\w+\/\{(channel_id|guild_id)\}/.exec(path)?.[1];
  const auth = path.includes("token}") ? ["none", "bot"] : ["bot", "oauth2"];
  return { route: { method, path, major, global: true, model: "unknown", auth, ...extra }, wire };
}

const posts = { message: true, upload: "attachments" };
const MESSAGE = "/channels/{channel_id}/messages/{message_id}";
const HOOK = "/webhooks/{webhook_id}/{webhook_token}";

export const api = {
  getChannel: endpoint("GET /channels/{channel_id}"),
  editChannel: endpoint("PATCH /channels/{channel_id}", { hidden: "rename" }),
  list: endpoint("GET /channels/{channel_id}/messages", { result: "list" }),
  post: endpoint("POST /channels/{channel_id}/messages", { ...posts, nonce: true }),
  edit: endpoint(`PATCH ${MESSAGE}`, { ...posts, idempotent: true }),
  remove: endpoint(`DELETE ${MESSAGE}`, { hidden: "message_age" }),
  react: endpoint(`PUT ${MESSAGE}/reactions/{emoji_name}/@me`, { lane: "reactions" }),
  invite: endpoint("POST /channels/{channel_id}/invites", { body: "object" }),
  forumPost: endpoint("POST /channels/{channel_id}/threads", { ...posts, message: "message" }),
  getInvite: endpoint("GET /invites/{code}", undefined, { auth: ["none", "bot"] }),
  getCsv: endpoint("GET /invites/{code}/target-users", { result: "text" }),
  putCsv: endpoint("PUT /invites/{code}/target-users", { upload: { part: "target_users_file" } }),
  png: endpoint("GET /guilds/{guild_id}/widget.png", { result: "bytes" }),
  prune: endpoint("GET /guilds/{guild_id}/prune", { commas: ["include_roles"] }),
  addRole: endpoint("PUT /guilds/{guild_id}/members/{user_id}/roles/{role_id}"),
  sticker: endpoint("POST /guilds/{guild_id}/stickers", { upload: { part: "file", plain: true } }),
  openDm: endpoint("POST /users/@me/channels", { lane: false }),
  ownMember: endpoint("GET /users/@me/guilds/{guild_id}/member", undefined, { auth: ["oauth2"] }),
  token: endpoint("POST /oauth2/token", { body: "form" }, { auth: ["none"] }),
  hook: endpoint(`POST ${HOOK}`, posts),
  followUp: endpoint(`POST ${HOOK}`, posts, { aliasOf: "hook" }),
  respond: endpoint("POST /interactions/{interaction_id}/{interaction_token}/callback", {
    ...posts,
    message: "data",
  }),
};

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
export async function scripted(script = [ok], options = {}, connect = connectNode) {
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
  const { call, pages, base } = connect(settings, Object.values(api));
  onTestFinished(base.close);
  return { call, pages, ...base, seen, server, baseUrl };
}

/** What a promise rejects with. */
export function failure(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`resolved with ${JSON.stringify(value)}`)),
    (error) => error,
  );
}
