// Names what lies behind a fault, where the requests show it. A cause is no excuse.
import type { Case } from "./exceptions.ts";
import { SLACK_MS, type Made } from "./history.ts";
import { bucketOf } from "./routes.ts";

export const CAUSES = {
  outOfTurn: "Full bucket: discord.js served it before an earlier call, and routecord did not",
  reordered:
    "Full bucket: the bot's loops ran at another pace, and made their calls in another order",
  unseen: "Full bucket: a 503 spent a token unseen, when later calls had left in parallel",
  overtaken: "Full bucket: routecord gave its token to a later call, which discord.js made wait",
  spared: "discord.js was still holding it for a rate limit when the outage ended",
  deleted: "A reply was held for over 3 s, and the delete of its message passed it",
  follows: "The bot awaited a call with one of those faults",
  other: "Anything else",
};

export type Cause = keyof typeof CAUSES;

const bucket = ({ call, args }: Made) => bucketOf(call.route, args);
const appliedAtMs = ({ requests }: Made) =>
  requests.findLast((request) => request.appliedAtMs !== undefined)?.appliedAtMs ?? Infinity;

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
  if (wasFull) {
    const rivals = [...subject.calls.values()].filter(
      (other) => bucket(other) === bucket(made) && other.madeAtMs < made.endedAtMs,
    );
    const isPassedByThem = (other: Made) => {
      const their = reference.calls.get(other.call);
      return their?.ok && their.place < theirs.place && appliedAtMs(their) > appliedAtMs(theirs);
    };
    const isSwapped = ({ call, place }: Made) =>
      place < made.place && (reference.calls.get(call)?.place ?? 0) > theirs.place;
    const spentUnseen = ({ requests }: Made) =>
      requests.some((request) => request.fault && request.appliedAtMs! > theirs.madeAtMs - 5000);
    if (rivals.some(spentUnseen)) return "unseen";
    if (rivals.some(isPassedByThem)) return "outOfTurn";
    if (rivals.some(isSwapped)) return "reordered";
    if (winners.some(({ place }) => place > made.place)) return "overtaken";
  }

  const named = Object(made.call.body?.message_reference).message_id;
  const isItsDelete = (other: Made) =>
    other.call.route === "messages.delete" && other.args[1] === named;
  const deletedAtMs = subject.calls.values().filter(isItsDelete).map(appliedAtMs).next().value;
  if (!made.ok && deletedAtMs! < made.endedAtMs && deletedAtMs! > made.madeAtMs + 3000)
    return "deleted";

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
