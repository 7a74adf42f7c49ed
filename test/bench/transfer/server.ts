// Discards uploads and serves answers made beforehand, so that the client is what is timed.
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { snowflake } from "../harness/bots.ts";
import { serve } from "../harness/serve.ts";

const FIRST_ID = BigInt(snowflake(0));
const made = new Map<string, Buffer>();
let received = 0;
/** `gzip` compresses for clients that accept it, and `ascii` keeps names to ASCII. */
let style: "gzip" | "ascii" | undefined;

function member(n: number) {
  const user = {
    id: snowflake(n),
    username: `user${n}`,
    global_name: `${style === "ascii" ? "U" : "Ü"}ser ${n}`,
    avatar: btoa(`${n * 7919}avatar-hash-of-a-user`),
  };
  const roles = [snowflake(n % 7), snowflake(n % 11)];
  return {
    user,
    roles,
    nick: null,
    joined_at: new Date(n * 1e6).toISOString(),
    flags: 0,
    deaf: false,
    mute: false,
  };
}

/** A guild's id is the number of its members, and of its roles, counted from the first snowflake. */
function answerTo(url: URL): unknown {
  const [, guild, list] = /guilds\/(\d+)\/(\w+)/.exec(url.pathname) ?? [];
  if (!guild) return { id: snowflake(0) };
  const total = Number(BigInt(guild) - FIRST_ID);
  const after = url.searchParams.get("after");
  const skipped = after ? Number(BigInt(after) - FIRST_ID) : 0;
  const length =
    list === "roles" ? total : Math.min(total - skipped, Number(url.searchParams.get("limit")));
  return Array.from({ length }, (_, n) => member(skipped + n + 1));
}

const server = createServer(async (request, response) => {
  request.on("data", (chunk: Buffer) => (received += chunk.length));
  await once(request, "end");
  const url = new URL(request.url!, "http://127.0.0.1");
  const compress = style === "gzip" && !!request.headers["accept-encoding"]?.includes("gzip");
  const key = `${style} ${compress} ${request.url}`;
  if (!made.has(key)) {
    const json = Buffer.from(JSON.stringify(answerTo(url)));
    made.set(key, compress ? gzipSync(json) : json);
  }
  response.writeHead(200, {
    "content-type": "application/json",
    "content-length": made.get(key)!.length,
    ...(compress && { "content-encoding": "gzip" }),
    "x-ratelimit-bucket": "bench",
    "x-ratelimit-limit": 1000,
    "x-ratelimit-remaining": 999,
    "x-ratelimit-reset": Date.now() / 1000 + 0.001,
    "x-ratelimit-reset-after": 0.001,
  });
  response.end(made.get(key));
});

const functions = {
  async open() {
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(server.address() as { port: number }).port}/api/v10`;
  },
  /** Sets the style of later answers, and returns the bytes received since the last call. */
  next(nextStyle?: typeof style) {
    const bytes = received;
    [style, received] = [nextStyle, 0];
    return bytes;
  },
};

export type Server = typeof functions;
serve(functions);
