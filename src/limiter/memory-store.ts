import { Driver } from "./driver.ts";
import { DEFAULT_LIMITS, explicitLimits } from "./core/limits.ts";
import type { Limits } from "./core/protocol.ts";
import type { Membership, Scheduler, Store } from "./store.ts";
import { WorkersDriver } from "./workers-driver.ts";

/** Limits that clients of one identity have set. Clients that set none follow them. */
interface Agreement {
  explicit: Partial<Limits>;
  limits: Limits;
  members: number;
}

/** A limiter in this process, apart from every other. */
export function memoryStore(): Store {
  const runtime = (globalThis as { navigator?: { userAgent?: string } }).navigator?.userAgent;
  return storeOf(() => (runtime === "Cloudflare-Workers" ? new WorkersDriver() : new Driver()));
}

/** A store with one scheduler per base URL. */
export function storeOf(createScheduler: (baseUrl: string) => Scheduler): Store {
  const schedulers = new Map<string, Scheduler>();
  const agreements = new Map<string, Agreement>();
  return {
    join(baseUrl, identity, limits): Membership {
      const explicit = explicitLimits(limits);
      const key = `${baseUrl} ${identity}`;
      let agreement = Object.keys(explicit).length ? agree(agreements, key, explicit) : undefined;
      const scheduler = schedulers.get(baseUrl) ?? createScheduler(baseUrl);
      schedulers.set(baseUrl, scheduler);
      return {
        scheduler,
        get limits() {
          return (
            (agreement ?? (agreements.size ? agreements.get(key) : undefined))?.limits ??
            DEFAULT_LIMITS
          );
        },
        leave() {
          if (agreement && --agreement.members === 0) agreements.delete(key);
          agreement = undefined;
          return Promise.resolve();
        },
      };
    },
  };
}

function agree(
  agreements: Map<string, Agreement>,
  key: string,
  wanted: Partial<Limits>,
): Agreement {
  const agreement = agreements.get(key) ?? { explicit: {}, limits: DEFAULT_LIMITS, members: 0 };
  for (const [name, value] of Object.entries(wanted)) {
    const set = agreement.explicit[name as keyof Limits];
    if (set !== undefined && set !== value) {
      throw new RangeError(
        `limits.${name} is ${value}, but another open client with this token set ${set}`,
      );
    }
  }
  agreement.explicit = { ...agreement.explicit, ...wanted };
  agreement.limits = { ...DEFAULT_LIMITS, ...agreement.explicit };
  agreement.members++;
  agreements.set(key, agreement);
  return agreement;
}
