// Compares a client's run of a program with discord.js's.
import { causeOf, type Cause } from "./causes.ts";
import { excuseLoss, longestHold, type Case, type Exception } from "./exceptions.ts";
import { SLACK_MS, type History, type Made } from "./history.ts";
import type { Call } from "./program.ts";
import { comparable, isDoubled } from "./state.ts";
import type { Weather } from "./weather.ts";

export interface Finding {
  kind: "lost" | "late" | "doubled" | "differs";
  /** The ids of the calls that it is about. */
  calls: number[];
  detail: string;
  excuse?: Exception | undefined;
  /** Of a call that is lost or late with no excuse. */
  cause?: Cause | undefined;
}

export interface Verdict {
  /** How many calls discord.js finished, after any warm-up. */
  finished: number;
  /** How many that it did not finish, the client did. */
  saved: number;
  /** How many final states were compared. */
  compared: number;
  findings: Finding[];
}

export const seconds = (ms: number) => `${(ms / 1000).toFixed(3)} s`;

export function judge(
  weather: Weather,
  reference: History,
  subject: History,
  client: string,
): Verdict {
  const isOurs = client === "attached" || client === "typed";
  const facts: Case = {
    weather,
    reference,
    subject,
    isTyped: client === "typed",
    holds: new Map(),
  };
  const findings: Finding[] = [];
  const losses = new Map<Call, Exception | undefined>();
  const causes = new Map<Made, Cause>();
  function report(kind: Finding["kind"], call: Call, detail: string, excuse?: Exception): void {
    const made = subject.calls.get(call);
    let cause = causes.get(made ?? subject.calls.get(call.needs!)!);
    if (made && !excuse && kind !== "doubled")
      causes.set(made, (cause = causeOf(made, facts, causes)));
    findings.push({ kind, calls: [call.id], detail: `${call.route} ${detail}`, excuse, cause });
  }

  for (const ours of subject.calls.values()) {
    const { call } = ours;
    const theirs = reference.calls.get(call);
    const hold = isOurs ? longestHold(ours, facts) : undefined;
    if (hold && ours.endedAtMs > (theirs?.endedAtMs ?? 0)) facts.holds.set(ours, hold);
    if (isOurs && isDoubled(ours)) report("doubled", call, "took effect twice");
    if (!theirs?.ok) continue;

    const lateMs = ours.endedAtMs - theirs.endedAtMs;
    if (!ours.ok) {
      losses.set(call, isOurs ? excuseLoss(ours, facts) : undefined);
      report("lost", call, ours.error?.name ?? "never ended", losses.get(call));
    } else if (lateMs > SLACK_MS) {
      const isDue = hold && ours.endedAtMs <= hold.untilMs + ownMs(theirs, ours, hold) + SLACK_MS;
      const held = hold ? `, held until ${seconds(hold.untilMs)} by #${hold.by.call.id}` : "";
      const detail = `by ${seconds(lateMs)}${held}`;
      report("late", call, detail, isDue ? hold.exception : undefined);
    }
  }

  const finished = [...reference.calls.values()].filter(({ ok }) => ok);
  for (const { call } of finished.filter(({ call }) => !subject.calls.has(call))) {
    report("lost", call, "was never made", call.needs && losses.get(call.needs));
  }

  const states = comparable(reference, subject);
  for (const { thing, writes, theirs, ours } of states) {
    const calls = writes.map(({ call }) => call.id);
    const detail = `${thing} ends as ${ours}, and with discord.js as ${theirs}`;
    if (ours !== theirs) findings.push({ kind: "differs", calls, detail });
  }

  const saved = subject.calls
    .values()
    .filter(({ ok, call }) => ok && !reference.calls.get(call)?.ok);
  return {
    finished: finished.filter(({ script }) => script.name !== "warm-up").length,
    saved: [...saved].length,
    compared: states.length,
    findings,
  };
}

/** What the call took with discord.js, from the point that a hold brings it to. */
function ownMs(theirs: Made, ours: Made, { untilMs }: { untilMs: number }): number {
  const fromMs = untilMs === ours.madeAtMs ? theirs.madeAtMs : theirs.requests[0].sentAtMs;
  return theirs.endedAtMs - fromMs;
}
