// Names what lies behind a fault, where the requests show it. A cause is no excuse.
import type { Case } from "./exceptions.ts";
import { SLACK_MS, type Made } from "./history.ts";
import { bucketOf } from "./routes.ts";

export const CAUSES = {
  outOfTurn:
    "Full bucket: discord.js gave it an earlier call's token, and routecord served the earlier call",
  overtaken: "Full bucket: routecord gave its token to a later call, which discord.js made wait",
  spared: "discord.js was still holding it for a rate limit when the outage ended",
  follows: "The bot awaited a call with one of those faults",
  other: "Anything else",
};

export type Cause = keyof typeof CAUSES;

const bucket = ({ call, args }: Made) => bucketOf(call.route, args);

/** `faults` holds the causes of the run's earlier faults. */
export function causeOf(made: Made, facts: Case, faults: Map<Made, Cause>): Cause {
  const { reference, subject, weather } = facts;
  const theirs = reference.calls.get(made.call)!;
  const winners = [...subject.calls.values()].filter((other) => {
    const { ok, endedAtMs = 0 } = reference.calls.get(other.call) ?? {};
    const gained = other.ok && (!ok || other.endedAtMs < endedAtMs - SLACK_MS);
    const isNear = other.endedAtMs < made.endedAtMs && other.endedAtMs > theirs.madeAtMs - 5000;
    return gained && isNear && bucket(other) === bucket(made);
  });
  const wasFull = subject.calls
    .values()
    .filter((other) => bucket(other) === bucket(made))
    .flatMap(({ requests }) => requests)
    .some(
      ({ sentAtMs, limit }) =>
        sentAtMs < made.endedAtMs && limit && limit.untilMs > theirs.endedAtMs,
    );
  if (wasFull && winners.length > 0) {
    return winners.some(({ place }) => place < made.place) ? "outOfTurn" : "overtaken";
  }

  const faultEndsAtMs = weather.outage?.untilMs ?? weather.badGuild?.untilMs ?? Infinity;
  const wasLimited = reference.calls
    .values()
    .filter((other) => bucket(other) === bucket(theirs))
    .flatMap(({ requests }) => requests)
    .some(
      ({ sentAtMs, limit }) => sentAtMs < faultEndsAtMs && limit && limit.untilMs > faultEndsAtMs,
    );
  if (!made.ok && wasLimited && theirs.requests.every(({ fault }) => !fault)) return "spared";

  const isNamed = (earlier: Made) => (faults.get(earlier) ?? "other") !== "other";
  return made.after.some(isNamed) ? "follows" : "other";
}
