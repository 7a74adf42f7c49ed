import type { Redis, RedisOptions } from "ioredis";
import { StoreError } from "./store-error.ts";

/** What the store needs of an ioredis `Redis` or `Cluster`. */
export interface RedisClient {
  eval(script: string, keyCount: number, ...args: (string | number)[]): Promise<unknown>;
  evalsha(sha: string, keyCount: number, ...args: (string | number)[]): Promise<unknown>;
}

export interface RedisConnection {
  /** Names the server in messages, with no password. */
  readonly label: string;
  /** Calls back once a command can be sent without disturbing the connection's owner. */
  whenUsable(listener: () => void): void;
  client(): Promise<RedisClient>;
  /** The server has become a replica. A new connection may reach the primary. */
  reconnect(): void;
  close(): void;
}

export const CONNECT_TIMEOUT_MS = 5_000;

/** The store retries by itself, with timers that let the process end. */
const OPTIONS = {
  lazyConnect: true,
  retryStrategy: null,
  sentinelRetryStrategy: () => null,
  enableOfflineQueue: false,
  connectTimeout: CONNECT_TIMEOUT_MS,
  socketTimeout: CONNECT_TIMEOUT_MS,
  disconnectTimeout: 0,
} satisfies RedisOptions;

/**
 * The user's own connection stays theirs to open, reconnect and close. If a failover leaves it on
 * a replica, the store goes on with a copy of it. A `Cluster` finds the new primary by itself.
 */
export function borrowedConnection(client: RedisClient): RedisConnection {
  const redis = client as Partial<Redis>;
  const label = "Redis";
  let copy: RedisConnection | undefined;
  return {
    label,
    whenUsable(listener) {
      if (redis.once && redis.status !== "ready") redis.once("ready", listener);
      else listener();
    },
    client: () => copy?.client() ?? Promise.resolve(client),
    reconnect() {
      if (!redis.duplicate || redis.isCluster) return;
      // Watching the sentinels takes connections that would hold the process open.
      const options = { ...OPTIONS, failoverDetector: false };
      copy ??= managedConnection(label, () => Promise.resolve(redis.duplicate!(options)));
      copy.reconnect();
    },
    close() {
      copy?.close();
      copy = undefined;
    },
  };
}

export function ownConnection(url: string): RedisConnection {
  const parsed = URL.parse(url);
  if (!parsed?.hostname || !["redis:", "rediss:"].includes(parsed.protocol)) {
    throw new StoreError(
      "redisStore: url must look like redis://[user:password@]host[:port][/db], or rediss://",
    );
  }
  return managedConnection(`Redis at ${parsed.host}`, async () => {
    const { Redis } = await import("ioredis").catch(() => {
      throw new StoreError("redisStore needs the ioredis package: npm install ioredis");
    });
    return new Redis(parsed.href, OPTIONS);
  });
}

/** Connects when needed and again after a loss. Once connected, it does not hold the process open. */
function managedConnection(label: string, create: () => Promise<Redis>): RedisConnection {
  let opening: Promise<Redis> | undefined;
  function open(): Promise<Redis> {
    const attempt: Promise<Redis> = create().then((redis) =>
      connect(redis, () => {
        if (opening === attempt) opening = undefined;
      }),
    );
    return attempt;
  }
  function close(): void {
    opening?.then((redis) => redis.disconnect()).catch(() => {});
    opening = undefined;
  }
  return {
    label,
    whenUsable: (listener) => listener(),
    client: () => (opening ??= open()),
    reconnect: close,
    close,
  };
}

async function connect(redis: Redis, onEnd: () => void): Promise<Redis> {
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
