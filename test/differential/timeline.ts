// Prints what happened to some calls with discord.js and with another client.
import { EXCEPTIONS } from "./exceptions.ts";
import { thingOf, type History, type Made, type Request } from "./history.ts";
import type { Call, Program } from "./program.ts";
import { bucketOf, pathOf } from "./routes.ts";
import type { Finding } from "./verdict.ts";

const time = (ms: number) => (ms / 1000).toFixed(3);
const shortened = (text: string) =>
  text.replaceAll(/\b\d{15}(\d{4})\b|\b[\w-]{36,}(\w{4})/g, "…$1$2");

/** `shown` is "all", or the ids of calls. Without it, the first findings that have no excuse. */
export function timeline(
  program: Program,
  [reference, subject]: [History, History],
  client: string,
  findings: Finding[],
  shown?: "all" | number[],
): string {
  const faults = findings.filter(({ excuse }) => !excuse);
  const focus = (Array.isArray(shown) ? shown : faults.slice(0, 1).flatMap(({ calls }) => calls))
    .map((id) => program.calls[id])
    .flatMap((call) => subject.calls.get(call) ?? subject.calls.get(call.needs!) ?? []);
  const calls = [...new Set([...subject.calls.keys(), ...reference.calls.keys()])].filter(
    (call) => shown === "all" || focus.some((made) => isNear(subject.calls.get(call), made)),
  );
  const lines = (call: Call) => {
    const { args, script } = subject.calls.get(call) ?? reference.calls.get(call)!;
    const body = call.body ? JSON.stringify(call.body) : "";
    const mark = faults.some(({ calls }) => calls.includes(call.id)) ? "!! " : "";
    return [
      `${mark}#${call.id} ${call.route} ${pathOf(call.route, args)} ${body} (${script.name})`,
      `    ${"discord.js".padEnd(10)} ${story(reference.calls.get(call))}`,
      `    ${client.padEnd(10)} ${story(subject.calls.get(call))}`,
    ];
  };
  const verdicts = findings.map(
    ({ kind, calls, detail, excuse }) =>
      `${excuse ? "  " : "!!"} ${kind} #${calls.join(" #")} ${detail}${excuse ? ` [${EXCEPTIONS[excuse]}]` : ""}`,
  );
  const head = `Seed ${program.seed}, ${client}: ${JSON.stringify(program.weather)}`;
  return shortened([head, ...verdicts, "", ...calls.flatMap(lines)].join("\n"));
}

/** Whether `other` could have a part in what happened to `made`. */
function isNear(other: Made | undefined, made: Made): boolean {
  if (!other || other.madeAtMs > made.endedAtMs) return false;
  if (other.script === made.script) return true;
  const shares =
    other.call.route === made.call.route ||
    bucketOf(other.call.route, other.args) === bucketOf(made.call.route, made.args) ||
    (thingOf(made) !== undefined && thingOf(other) === thingOf(made));
  return shares && other.endedAtMs > made.madeAtMs - 5000;
}

function story(made: Made | undefined): string {
  if (!made) return "not made";
  const all = made.requests.map(attempt);
  const attempts =
    all.length > 12 ? [...all.slice(0, 6), `(${all.length - 10} more)`, ...all.slice(-4)] : all;
  const end = made.ok ? "ok" : (made.error?.name ?? "open");
  return [`made ${time(made.madeAtMs)}`, ...attempts, `${end} ${time(made.endedAtMs)}`].join(" | ");
}

function attempt({ sentAtMs, status, fault, appliedAtMs, limit }: Request): string {
  const applied = fault && appliedAtMs !== undefined ? " applied" : "";
  const wait = limit ? ` ${limit.isHidden ? "hidden" : "empty"} until ${time(limit.untilMs)}` : "";
  return `${time(sentAtMs)} ${status ?? fault ?? "unanswered"}${applied}${wait}`;
}
