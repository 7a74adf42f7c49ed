import type { Redis } from "ioredis";
import { StoreError } from "./store-error.ts";

/** What the store needs of an ioredis `Redis` or `Cluster`. */
export interface RedisClient {
  eval(script: string, keyCount: number, ...args: (string | number)[]): Promise<unknown>;
  evalsha(sha: string, keyCount: number, ...args: (string | number)[]): Promise<unknown>;
}

export interface RedisConnection {
  /** Names the server in messages, with no password. */
  readonly label: string;
  client(): Promise<RedisClient>;
  close(): void;
}

export const CONNECT_TIMEOUT_MS = 5_000;

/** The user's own connection stays theirs to open, reconnect and close. */
export function borrowedConnection(client: RedisClient): RedisConnection {
  return { label: "Redis", client: () => Promise.resolve(client), close: () => {} };
}

/** Connects when needed and again after a loss. It never holds the process open. */
export function ownConnection(url: string): RedisConnection {
  const parsed = URL.parse(url);
  if (!parsed?.hostname || !["redis:", "rediss:"].includes(parsed.protocol)) {
    throw new StoreError(
      "redisStore: url must look like redis://[user:password@]host[:port][/db], or rediss://",
    );
  }
  let opening: Promise<Redis> | undefined;
  const open = (): Promise<Redis> => {
    const attempt = connect(parsed.href, () => {
      if (opening === attempt) opening = undefined;
    });
    return attempt;
  };
  return {
    label: `Redis at ${parsed.host}`,
    client: () => (opening ??= open()),
    close() {
      opening?.then((redis) => redis.disconnect()).catch(() => {});
      opening = undefined;
    },
  };
}

async function connect(url: string, onEnd: () => void): Promise<Redis> {
  const { Redis } = await import("ioredis").catch(() => {
    throw new StoreError("redisStore needs the ioredis package: npm install ioredis");
  });
  // The store retries by itself, with timers that let the process end.
  const redis = new Redis(url, {
    lazyConnect: true,
    retryStrategy: null,
    enableOfflineQueue: false,
    connectTimeout: CONNECT_TIMEOUT_MS,
    socketTimeout: CONNECT_TIMEOUT_MS,
    disconnectTimeout: 0,
  });
  // `connect` only says that the connection closed; the reason comes as an event.
  let reason: unknown;
  redis.on("error", (error) => (reason ??= error));
  redis.on("connect", () => redis.stream.unref());
  redis.on("end", onEnd);
  await redis.connect().catch((error: unknown) => (reason ??= error));
  if (reason === undefined) return redis;
  redis.disconnect();
  onEnd();
  throw reason;
}
