import { fingerprint } from "../limiter/fingerprint.ts";
import { storeOf } from "../limiter/memory-store.ts";
import { createScheduler } from "../limiter/scheduler.ts";
import type { Membership, Store } from "../limiter/store.ts";
import { borrowedConnection, ownConnection, type RedisClient } from "./connection.ts";
import { RedisLimits } from "./redis-limits.ts";
import { RedisSession } from "./session.ts";
import { StoreError } from "./store-error.ts";

export { type RedisClient, StoreError };

/** In every key. Records of another version live under other keys, and are never read. */
const FORMAT = "v1";

export type RedisStoreOptions = {
  /** Starts every key. Processes share limits when it is the same. Default `routecord`. */
  readonly prefix?: string | undefined;
} & (
  | {
      /** As in `redis://user:password@host:6379/0`, or `rediss://` for TLS. */
      readonly url: string;
      readonly client?: undefined;
    }
  | {
      /** Your own ioredis `Redis` or `Cluster`. The store never closes it. */
      readonly client: RedisClient;
      readonly url?: undefined;
    }
);

export interface RedisStore extends Store {
  /** Gives up this process's shares and disconnects. Closing the store's last client does this too. */
  close(): Promise<void>;
}

/** Shares limits with every process that uses the same Redis, prefix and base URL. */
export function redisStore({ url, client, prefix = "routecord" }: RedisStoreOptions): RedisStore {
  if ((url === undefined) === (client === undefined)) {
    throw new StoreError("redisStore needs either a url or a client");
  }
  if (client && typeof client.evalsha !== "function") {
    throw new StoreError("redisStore: client must be an ioredis Redis or Cluster");
  }
  const session = new RedisSession(
    client ? borrowedConnection(client) : ownConnection(url),
    `${prefix}:${FORMAT}:ping`,
  );
  const all: RedisLimits[] = [];
  const store = storeOf((baseUrl) =>
    createScheduler({
      share(local) {
        const limits = new RedisLimits(
          local,
          session,
          `${prefix}:${FORMAT}:${fingerprint(baseUrl)}`,
        );
        all.push(limits);
        return limits;
      },
    }),
  );

  let members = 0;
  const drain = () => Promise.all(all.map((limits) => limits.drain()));

  return {
    async close() {
      await drain();
      session.close();
    },
    join(baseUrl, identity, limits): Membership {
      const membership = store.join(baseUrl, identity, limits);
      let left = false;
      members++;
      session.open();
      return {
        scheduler: membership.scheduler,
        get limits() {
          return membership.limits;
        },
        async leave() {
          if (left) return;
          left = true;
          await membership.leave();
          if (--members > 0) return;
          await drain();
          if (members === 0) session.close();
        },
      };
    },
  };
}
