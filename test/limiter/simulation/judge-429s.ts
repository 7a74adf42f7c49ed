// No call draws a 429 that its bucket's headers could have foretold. A guess may cost one, so each
// excuse names the guess.
import { counterOf } from "./discord.ts";

/** A store takes a process that is silent for this long for dead. */
const CLAIM_LIFE_MS = 3_000;

export function judge429s({ scenario, clock, discord, fault, excuse }) {
  /** For each counter, the requests that it counted unseen. Each may cost one 429. */
  const unseen = new Map();
  /** Routes that an answer has named the bucket of: in any process, and in each. */
  const routesHeard = new Set();
  const inProcess = ({ process, route }) => `${process} ${route.key}`;

  function mayCostOne(attempt, reason) {
    if (!attempt.isUnseen) unseen.getOrInsert(counterOf(attempt.call), []).push(reason);
    attempt.isUnseen = true;
  }

  function excuseFor(call) {
    const { bucket } = call;
    if (bucket.family !== bucket.name) return "429: the index guesses which routes share a counter";
    if (bucket.ignoresMajor) return "429: each major is taken to have a counter of its own";
    return unseen.get(counterOf(call))?.pop();
  }

  /** Only the index puts the route in its family, and a wait there could get some call refused. */
  function mayLeaveFamily(call) {
    const { limit, stepMs } = call.bucket;
    const isHasty = ({ route }) =>
      Math.min(route.maxWaitMs ?? Infinity, 60_000) < limit * stepMs + 1;
    const isPaused = scenario.incidents.some(({ kind }) => kind === "hidden_limit");
    const isSibling = (it) => it.bucket === call.bucket && it.route.key !== call.route.key;
    return (
      !routesHeard.has(inProcess(call)) &&
      scenario.calls.some(isSibling) &&
      (isPaused || scenario.calls.some(isHasty))
    );
  }

  /** A new hash on a route's first answer cannot be told from a family that the index got wrong. */
  function rehashIfKnown(bucket) {
    const isHeard = (call) => call.bucket !== bucket || routesHeard.has(call.route.key);
    if (clock.nowMs > scenario.rehashAtMs && scenario.calls.every(isHeard)) discord.rehash(bucket);
  }

  return {
    sent: (attempt) => (attempt.mayBeApart = mayLeaveFamily(attempt.call)),
    arrived(attempt, { kind, scope, remaining, counted }) {
      const { call, slowMs } = attempt;
      // A 429 that is lost teaches nothing, so the next call may draw another.
      attempt.isCounted = counted || kind === "bucket_limit";
      if ((counted || kind === "bucket_limit") && attempt.answer)
        mayCostOne(attempt, "429: a request with no answer spends no token");
      const outlivesClaim = kind === "timeout" || slowMs + 4 * scenario.legMs > CLAIM_LIFE_MS;
      if (attempt.isCounted && scenario.shared && outlivesClaim)
        mayCostOne(attempt, "429: the store frees the room of a process that is silent for 3 s");
      if (kind === "hidden_limit" && scope === "user" && remaining === 0)
        mayCostOne(attempt, "429: a hidden limit's 429 promises room when its wait is over");
      if (kind === "hidden_limit" && scope === "shared" && remaining === 0)
        mayCostOne(attempt, "429: a shared 429's counters may be its resource's, so are ignored");
      if (attempt.mayBeApart && (counted || kind === "bucket_limit"))
        mayCostOne(attempt, "429: a route leaves a guessed family rather than be refused");
      if (kind !== "bucket_limit") return;
      const reason = excuseFor(call);
      if (reason) excuse(reason);
      else fault(`${call.ticket} drew a 429`);
    },
    unawaited({ attempt }) {
      if (attempt.isCounted) mayCostOne(attempt, "429: an aborted request holds its room for 2 s");
    },
    heard(attempt, { kind, headers }) {
      if (!attempt.isCounted) return;
      if (!headers?.["x-ratelimit-limit"])
        return mayCostOne(attempt, "429: a request with no answer spends no token");
      if (kind !== "ok" && kind !== "forbidden") return;
      routesHeard.add(attempt.call.route.key).add(inProcess(attempt.call));
      rehashIfKnown(attempt.call.bucket);
    },
  };
}
