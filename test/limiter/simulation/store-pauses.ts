// The stand-in store's record of pauses, evidence and invalid requests.
import {
  endedName,
  endsAtSuccess,
  pauseNames,
  sharedScopesOf,
  WIDENED_SCOPES,
} from "../../../src/redis/pause-names.ts";
import { NO_PAUSES, updatePauses } from "../../../src/redis/pause-record.ts";

export function createStorePauses({ scenario, clock, processes }) {
  let record = NO_PAUSES;
  let answers = 0;
  /** By process and name: the input that tells it when another's success has ended that pause. */
  const watched = new Map();

  function write(update) {
    clock.after(scenario.storeMs, () => {
      const nothing = { invalidRequests: 0, pauses: [], evidence: [], succeededSince: () => false };
      record = updatePauses(record, { ...nothing, nowMs: clock.nowMs, ...update })?.value ?? record;
      for (const [key, { process, name, input, fromMs }] of watched) {
        const hasEnded = endedName(name) in record.bars && !(name in record.bars);
        if (hasEnded && fromMs < clock.nowMs && watched.delete(key)) process.feed(input);
      }
      if (!update.invalidRequests) return;
      for (const { feed } of processes) feed({ type: "invalid_requests", log: record.invalid });
    });
  }

  function watch(process, scope, route) {
    const input = { type: "pause_ended", scope, route };
    // Until its own write has arrived, the record is older than what the process knows.
    const fromMs = clock.nowMs + scenario.storeMs;
    for (const name of pauseNames(scope, route))
      watched.set(`${process.name} ${name}`, { process, name, input, fromMs });
  }

  return {
    find(process, route, bucketName) {
      for (const scope of sharedScopesOf(route)) {
        for (const name of pauseNames(scope, route, bucketName)) {
          const forMs = Math.ceil(record.bars[name] - clock.nowMs);
          if (!(forMs > 0)) continue;
          if (endsAtSuccess(name)) watch(process, scope, route);
          return { scope, forMs };
        }
      }
      return undefined;
    },

    add(process, { scope, route, forMs }, bucketName) {
      const names = pauseNames(scope, route, bucketName);
      write({ pauses: names.map((name) => [name, clock.nowMs + forMs]) });
      if (names.some(endsAtSuccess)) watch(process, scope, route);
    },

    handlers: {
      evidence(process, { scope, route, subject = String(answers++), needed, forMs }) {
        const seen = { subject, needed, forMs, atMs: clock.nowMs };
        write({ evidence: pauseNames(scope, route).map((name) => ({ name, ...seen })) });
        watch(process, scope, route);
      },
      cleared(_, { scopes, route }) {
        const { nowMs } = clock;
        const widened = WIDENED_SCOPES.filter((scope) => scopes.includes(scope));
        const names = widened.flatMap((scope) => pauseNames(scope, route));
        write({ succeededSince: (name, atMs) => names.includes(name) && nowMs >= atMs });
      },
      invalid_request: () => write({ invalidRequests: 1 }),
    },
  };
}
