// The three ways in which routecord may do worse than discord.js. Each needs its evidence in the
// requests that the network saw, and takes nothing from what the client says of itself.
import { SLACK_MS, thingOf, type History, type Made, type Request } from "./history.ts";
import { bucketOf, ROUTES } from "./routes.ts";
import type { Weather } from "./weather.ts";

export const EXCEPTIONS = {
  unknown: "Nothing is doubled: a write that may have been applied was not sent again",
  brake: "Nothing is doubled: such a write waited for the brake",
  silent: "Nothing is doubled: a message waited on a silent connection",
  kept: "Less is dropped: it waited behind a call that discord.js gave up",
  awaited: "Less is dropped: the bot awaited such a call before it made this one",
  givenUp: "Less is dropped: it was given up with such calls, after maxWaitMs",
  order: "Typed promises: it kept its order across routes",
  maxWait: "Typed promises: it rejected a wait of more than maxWaitMs",
};

export type Exception = keyof typeof EXCEPTIONS;

/** A call could not leave before `untilMs`, because of the call `by`. */
export interface Hold {
  exception: Exception;
  by: Made;
  untilMs: number;
}

export interface Case {
  weather: Weather;
  reference: History;
  subject: History;
  isTyped: boolean;
  /** Why each earlier call was held, if it was. */
  holds: Map<Made, Hold>;
}

const TIMEOUT_MS = 15_000;
const MAX_WAIT_MS = 60_000;
const BRAKE = { afterFailures: 3, apartMs: 2000 };

const bucket = ({ call, args }: Made) => bucketOf(call.route, args);
const callsOf = ({ calls }: History) => [...calls.values()];
const isUnrepeatable = ({ call }: Made) => ROUTES[call.route].copy === "doubles";
const isRename = ({ call }: Made) =>
  call.route === "channels.update" && ("name" in call.body! || "topic" in call.body!);

/** The exception, if any, that lets routecord fail this call. */
export function excuseLoss(made: Made, facts: Case): Exception | undefined {
  const last = made.requests.at(-1);
  // Such a write must not use an idle connection at all, so a dead one is no excuse.
  if (isUnrepeatable(made) && last?.fault && last.fault !== "dead") return "unknown";

  if (facts.isTyped && made.error?.name === "RateLimitError") {
    const isTooLong = (request: Request) =>
      request.endedAtMs! <= made.endedAtMs &&
      request.limit!.untilMs - Math.max(request.sentAtMs, made.madeAtMs) > MAX_WAIT_MS;
    if (limitsOn(made, facts).some(isTooLong)) return "maxWait";
  }

  return wasGivenUpWithOthers(made, facts) ? "givenUp" : undefined;
}

/** Its route failed for `maxWaitMs`, and it met that failure or waited behind a call that did. */
function wasGivenUpWithOthers(made: Made, facts: Case): boolean {
  const onRoute = callsOf(facts.subject).filter(({ call }) => call.route === made.call.route);
  const failedAtMs = onRoute
    .flatMap(({ requests }) => requests)
    .filter(({ fault, sentAtMs }) => fault && sentAtMs < made.endedAtMs)
    .map(({ sentAtMs }) => sentAtMs);
  // A refused connection carries no request, and fails every call from the outage's start.
  const { outage } = facts.weather;
  const isRefused = outage?.fault === "refused" && made.endedAtMs < outage.untilMs + SLACK_MS;
  if (isRefused) failedAtMs.push(outage.fromMs);
  if (made.endedAtMs - Math.min(...failedAtMs) < MAX_WAIT_MS) return false;

  const hasFailed = ({ ok, requests }: Made) => !ok && (isRefused || !!requests.at(-1)?.fault);
  return onRoute.some(
    (other) =>
      isKept(other, facts) &&
      hasFailed(other) &&
      other.endedAtMs >= made.madeAtMs &&
      (hasFailed(made) || bucket(other) === bucket(made)),
  );
}

/** The longest hold on this call that an exception accounts for. */
export function longestHold(made: Made, facts: Case): Hold | undefined {
  return [...holdsOn(made, facts)]
    .filter(({ untilMs }) => untilMs >= made.madeAtMs)
    .toSorted((a, b) => a.untilMs - b.untilMs)
    .at(-1);
}

function* holdsOn(made: Made, facts: Case): Generator<Hold> {
  if (made.call.route === "messages.create") {
    const [first, second] = made.requests;
    const waitedMs = (second?.sentAtMs ?? 0) - first?.sentAtMs;
    // A reset comes back within a round trip, and only silence takes longer.
    if (first?.fault === "dead" && waitedMs > 1000) {
      const untilMs = first.sentAtMs + Math.min(waitedMs, TIMEOUT_MS);
      yield { exception: "silent", by: made, untilMs };
    }
  }
  if (isUnrepeatable(made)) yield* brakesOn(made, facts);

  for (const by of callsOf(facts.subject).slice(0, made.place)) {
    // Whatever held a call also holds those that must wait for it.
    const exception = isKept(by, facts) ? "kept" : facts.holds.get(by)?.exception;
    if (exception && made.after.includes(by)) {
      yield { exception: exception === "kept" ? "awaited" : exception, by, untilMs: made.madeAtMs };
    }
    if (exception && bucket(by) === bucket(made)) {
      yield { exception, by, untilMs: Math.max(by.endedAtMs, spentUntilMs(by, made, facts)) };
    }
    if (by.call.route !== made.call.route && isAbout(by, made) && by.endedAtMs > made.madeAtMs) {
      if (facts.isTyped) yield { exception: exception ?? "order", by, untilMs: by.endedAtMs };
    }
  }
}

function isAbout(earlier: Made, later: Made): boolean {
  return thingOf(earlier) !== undefined && thingOf(earlier) === thingOf(later);
}

/** discord.js gave it up or never came to make it, and routecord went on with it. */
function isKept(made: Made, { reference }: Case): boolean {
  const theirs = reference.calls.get(made.call);
  return !theirs || (!theirs.ok && (made.ok || made.endedAtMs > theirs.endedAtMs));
}

/** The answers that said that there was no room for a call like this one. */
function limitsOn(made: Made, { subject }: Case): Request[] {
  const sharesHidden = (other: Made) =>
    other.call.route === made.call.route && isRename(other) === isRename(made);
  return callsOf(subject)
    .filter((other) => bucket(other) === bucket(made))
    .flatMap((other) =>
      other.requests.filter(({ limit }) => limit && (!limit.isHidden || sharesHidden(other))),
    );
}

/** Until when the room that `by` took was missed, if the bucket ran out while it counted. */
function spentUntilMs(by: Made, made: Made, facts: Case): number {
  const spent = by.requests.findLast(({ appliedAtMs }) => appliedAtMs !== undefined);
  if (!spent) return 0;
  const ends = limitsOn(made, facts)
    .filter(({ sentAtMs }) => sentAtMs >= spent.sentAtMs && sentAtMs < made.endedAtMs)
    .filter(({ sentAtMs, limit }) => limit!.isHidden || sentAtMs < spent.resetAtMs!)
    .map(({ limit }) => limit!.untilMs);
  return Math.max(0, ...ends);
}

/** Each failure that is the third or later in a row, in this call's job or bucket, holds it. */
function* brakesOn(made: Made, { subject }: Case): Generator<Hold> {
  const leftAtMs = made.requests.at(-1)?.sentAtMs ?? made.endedAtMs;
  const groups = [
    (other: Made) => other.script === made.script,
    (other: Made) => bucket(other) === bucket(made),
  ];
  for (const isInGroup of groups) {
    const attempts = callsOf(subject)
      .filter((other) => isInGroup(other) && isUnrepeatable(other))
      .flatMap((by) => attemptsOf(by).map((attempt) => ({ by, ...attempt })))
      .filter(({ atMs }) => atMs <= leftAtMs)
      .toSorted((a, b) => a.atMs - b.atMs);
    let inARow = 0;
    for (const { by, atMs, failed } of attempts) {
      // The success that ends the brake was itself waited for.
      if (inARow >= BRAKE.afterFailures && !failed) yield { exception: "brake", by, untilMs: atMs };
      inARow = failed ? inARow + 1 : 0;
      if (inARow >= BRAKE.afterFailures) {
        yield { exception: "brake", by, untilMs: atMs + BRAKE.apartMs };
      }
    }
  }
}

function attemptsOf({ requests, endedAtMs }: Made): { atMs: number; failed: boolean }[] {
  return requests
    .filter(({ status }) => status !== 429)
    .map((request) => ({
      atMs: request.endedAtMs ?? Math.min(endedAtMs, request.sentAtMs + TIMEOUT_MS),
      failed: request.fault !== undefined,
    }));
}
