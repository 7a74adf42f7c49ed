// No call draws a 429 that its bucket's headers could have foretold.
import { counterOf } from "./discord.ts";

/** A counter that has been full for this long may be forgotten. */
const FORGOTTEN_MS = 30_000;
/** A store takes a process that is silent for this long for dead. */
const CLAIM_LIFE_MS = 3_000;

export function judge429s({ scenario, clock, discord, fault, excuse }) {
  const heard = new Set();
  /** Counters that were drawn on before any answer had said what they hold. */
  const blind = new Set();
  /** Counters emptied by a call that a hidden limit refused. Its 429 reads like the bucket's own. */
  const emptiedUnseen = new Set();
  const routesHeard = new Set();

  function excuseFor(call) {
    const { bucket } = call;
    if (bucket.family !== bucket.name) return "429: the index has the route's family wrong";
    if (bucket.ignoresMajor) return "429: majors share a counter";
    if (blind.has(counterOf(call))) return "429: a counter's first answer was lost";
    if (emptiedUnseen.delete(counterOf(call)))
      return "429: a hidden limit's wait ended before the bucket's";
    return undefined;
  }

  /** A new hash on a route's first answer cannot be told from a family that the index got wrong. */
  function rehashIfKnown(bucket) {
    const isHeard = (call) => call.bucket !== bucket || routesHeard.has(call.route.key);
    if (clock.nowMs > scenario.rehashAtMs && scenario.calls.every(isHeard)) discord.rehash(bucket);
  }

  return {
    sent({ call, slowMs }) {
      const counter = counterOf(call);
      if (discord.fullAtMs(counter) + FORGOTTEN_MS < clock.nowMs) heard.delete(counter);
      const outlivesClaim = scenario.shared && slowMs + 4 * scenario.legMs > CLAIM_LIFE_MS;
      if (outlivesClaim && !heard.has(counter)) blind.add(counter);
    },
    arrived({ call }, { kind, scope, remaining }) {
      if (kind === "hidden_limit" && scope === "user" && remaining === 0)
        emptiedUnseen.add(counterOf(call));
      if (kind === "timeout" && scenario.shared && !heard.has(counterOf(call)))
        blind.add(counterOf(call));
      if (kind !== "bucket_limit") return;
      const reason = excuseFor(call);
      if (reason) excuse(reason);
      else fault(`${call.ticket} drew a 429`);
    },
    heard({ call }, { kind, counted }) {
      const counter = counterOf(call);
      if (counted && (kind === "ok" || kind === "forbidden")) {
        heard.add(counter);
        routesHeard.add(call.route.key);
        rehashIfKnown(call.bucket);
      } else if ((counted || kind === "reset" || kind === "aborted") && !heard.has(counter)) {
        blind.add(counter);
      }
    },
  };
}
