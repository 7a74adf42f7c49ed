// Each peer is driven through its lowest public request method, which skips its caches and
// wrapper classes, with its default settings. A peer's package is loaded only when asked for.

export const PEERS = ["discord.js", "discordeno", "oceanic", "seyfert"] as const;
/** `npm run bench` has two more. */
export const RACE_PEERS = [...PEERS, "dressed", "carbon"] as const;
export type PeerName = (typeof RACE_PEERS)[number];

export const PACKAGES: Record<PeerName, string> = {
  "discord.js": "@discordjs/rest",
  discordeno: "@discordeno/rest",
  oceanic: "oceanic.js",
  seyfert: "seyfert",
  dressed: "dressed",
  carbon: "@buape/carbon",
};

/** These send past the global limit, and wait only once they have drawn a 429. */
export const NO_GLOBAL_LIMIT: string[] = ["discordeno", "oceanic", "seyfert", "dressed", "carbon"];

/** Discordeno reads the application's id from the first part. */
export const TOKEN = `${btoa("100000000000000001").replaceAll("=", "")}.bench.not-a-real-token`;

export interface Connection {
  /** On loopback, ending in `/api/v10`. */
  baseUrl: string;
  token?: string;
  /** Of the peers, only discord.js keeps a global limit of its own. Default 50. */
  globalPerSecond?: number;
  /** routecord only: sends through an HTTP/2 dispatcher. */
  http2?: boolean | undefined;
}

export interface RawRequest {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** After the version. */
  path: `/${string}`;
  query?: Record<string, string>;
  body?: Record<string, unknown>;
  files?: { name: string; data: Buffer }[];
  /** Sends no bot token, as on webhook and interaction routes. */
  anonymous?: boolean;
}

export type Send = (request: RawRequest) => Promise<unknown>;

/** Every client defaults to discord.com, so a wrong URL must never get as far as one. */
export function loopbackOrigin(baseUrl: string): string {
  const { hostname, origin } = new URL(baseUrl);
  if (hostname !== "127.0.0.1") throw new Error(`Benchmarks run on 127.0.0.1, not ${hostname}`);
  return origin;
}

/**
 * `attached` is discord.js with routecord attached. `undici` is a connection pool with no limiter.
 * It, dressed and Carbon are given no uploads.
 */
export async function createPeer(
  name: PeerName | "attached" | "undici",
  connection: Connection,
): Promise<Send> {
  const { baseUrl, token = TOKEN, globalPerSecond = 50 } = connection;
  const origin = loopbackOrigin(baseUrl);
  const withQuery = ({ path, query }: RawRequest) =>
    query ? `${path}?${new URLSearchParams(query).toString()}` : path;

  switch (name) {
    case "discord.js":
    case "attached": {
      const { REST } = await import("@discordjs/rest");
      const hosts = { api: `${origin}/api`, cdn: origin, mediaProxy: origin };
      const rest = new REST({ ...hosts, globalRequestsPerSecond: globalPerSecond }).setToken(token);
      if (name === "attached") (await import("routecord/discord.js")).attach(rest);
      return ({ method, path, query, body, files, anonymous }) =>
        rest.request({
          method: method as never,
          fullRoute: path,
          query: query && new URLSearchParams(query),
          body,
          files,
          auth: !anonymous,
        });
    }
    case "discordeno": {
      const { createRestManager } = await import("@discordeno/rest");
      // It would print a line for every 429.
      const quiet = () => {};
      const logger = {
        debug: quiet,
        info: quiet,
        warn: quiet,
        error: console.error,
        fatal: console.error,
      };
      const rest = createRestManager({
        token,
        logger,
        proxy: { baseUrl: `${origin}/api` } as never,
      });
      // It takes any other base URL for a proxy, and leaves rate limits to that.
      rest.isProxied = false;
      return (request) =>
        rest.makeRequest(request.method, withQuery(request), {
          body: request.body,
          files: request.files?.map(({ name, data }) => ({ name, blob: new Blob([data]) })),
          unauthorized: request.anonymous,
          // As its own sendInteractionResponse does.
          runThroughQueue: !request.path.startsWith("/interactions/"),
        });
    }
    case "oceanic": {
      const { Client } = await import("oceanic.js");
      const client = new Client({ auth: `Bot ${token}`, rest: { baseURL: baseUrl } });
      return ({ method, path, query, body, files, anonymous }) =>
        client.rest.request({
          method,
          path,
          query: query && new URLSearchParams(query),
          json: body,
          files: files?.map(({ name, data }) => ({ name, contents: data })),
          auth: !anonymous,
        });
    }
    case "seyfert": {
      const { ApiHandler } = await import("seyfert");
      const api = new ApiHandler({ token, domain: origin, baseUrl: "api/v10" });
      return ({ method, path, query, body, files, anonymous }) =>
        api.request(method, path, {
          query,
          body,
          files: files?.map(({ name, data }) => ({ filename: name, data })),
          auth: !anonymous,
        });
    }
    case "dressed": {
      const { callDiscord } = await import("dressed/utils");
      // It would print every call that it gives up.
      console.error = () => {};
      return async ({ method, path, query, body }) => {
        const config = { routeBase: baseUrl, authorization: `Bot ${token}` };
        const response = await callDiscord(path, { method, params: query, body }, config);
        return response.status === 204 ? undefined : response.json();
      };
    }
    case "carbon": {
      const { RequestClient } = await import("@buape/carbon");
      // Its default profile is for serverless hosts, and sends one call at a time.
      const rest = new RequestClient(token, { baseUrl, runtimeProfile: "persistent" });
      return ({ method, path, query, body }) =>
        method === "GET"
          ? rest.get(path, query)
          : rest[method.toLowerCase() as "post"](path, { body }, query);
    }
    case "undici": {
      const { Pool } = await import("undici");
      const pool = new Pool(origin);
      const headers = { authorization: `Bot ${token}`, "content-type": "application/json" };
      return async (request) => {
        const { statusCode, body } = await pool.request({
          method: request.method,
          path: `/api/v10${withQuery(request)}`,
          headers,
          body: request.body ? JSON.stringify(request.body) : null,
        });
        if (statusCode >= 300) throw new Error(`${statusCode}: ${await body.text()}`);
        return statusCode === 204 ? body.dump() : body.json();
      };
    }
  }
}
