import { defaultLimitsFor, resetCount } from "./base-urls.ts";
import { explicitLimits } from "./core/protocol/limits.ts";
import type { Limits } from "./core/protocol/protocol.ts";
import { createScheduler } from "./scheduler.ts";
import type { Membership, Scheduler, Store } from "./store.ts";
import { createWorkersScheduler } from "./workers-scheduler.ts";

/** Limits that clients of one identity have set. Clients that set none follow them. */
interface Agreement {
  explicit: Partial<Limits>;
  limits: Limits;
  members: number;
}

/** A limiter in this process, apart from every other. */
export function memoryStore(): Store {
  const runtime = (globalThis as { navigator?: { userAgent?: string } }).navigator?.userAgent;
  const create = runtime === "Cloudflare-Workers" ? createWorkersScheduler : createScheduler;
  return storeOf((baseUrl) => resettable(baseUrl, create));
}

/** Starts afresh after `resetBaseUrl`. Calls that were queued before end where they are. */
function resettable(baseUrl: string, create: () => Scheduler): Scheduler {
  let scheduler = create();
  let resets = resetCount(baseUrl);
  function current(): Scheduler {
    if (resets !== resetCount(baseUrl)) [scheduler, resets] = [create(), resetCount(baseUrl)];
    return scheduler;
  }
  return {
    enqueue: (route, merge, onOrphaned) => current().enqueue(route, merge, onOrphaned),
    paceMs: (route) => current().paceMs(route),
    waitMs: (route) => current().waitMs(route),
    inspect: () => current().inspect(),
  };
}

/** A store with one scheduler per base URL. */
export function storeOf(schedulerFor: (baseUrl: string) => Scheduler): Store {
  const schedulers = new Map<string, Scheduler>();
  const agreements = new Map<string, Agreement>();
  return {
    join(baseUrl, identity, limits): Membership {
      const explicit = explicitLimits(limits);
      const key = `${baseUrl} ${identity}`;
      let agreement = Object.keys(explicit).length
        ? agree(agreements, key, explicit, defaultLimitsFor(baseUrl))
        : undefined;
      const scheduler = schedulers.get(baseUrl) ?? schedulerFor(baseUrl);
      schedulers.set(baseUrl, scheduler);
      return {
        scheduler,
        get limits() {
          return (
            (agreement ?? (agreements.size ? agreements.get(key) : undefined))?.limits ??
            defaultLimitsFor(baseUrl)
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
  defaults: Limits,
): Agreement {
  const agreement = agreements.get(key) ?? { explicit: {}, limits: defaults, members: 0 };
  for (const [name, value] of Object.entries(wanted)) {
    const set = agreement.explicit[name as keyof Limits];
    if (set !== undefined && set !== value) {
      throw new RangeError(
        `limits.${name} is ${value}, but another open client with this token set ${set}`,
      );
    }
  }
  agreement.explicit = { ...agreement.explicit, ...wanted };
  agreement.limits = { ...defaults, ...agreement.explicit };
  agreement.members++;
  agreements.set(key, agreement);
  return agreement;
}
