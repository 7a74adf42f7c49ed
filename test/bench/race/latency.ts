import { labelOf, type ClientName } from "../harness/bots.ts";
import { printTable } from "../harness/report.ts";
import { overBounds, verdict, type Bound } from "./bounds.ts";
import { floorMs } from "./floor.ts";
import { score, type Plan, type Score } from "./heats.ts";
import { STANDARD, type Conditions } from "./workload.ts";
import { workload, type WorkloadName } from "./workloads.ts";

/** Far from the standard rows in every direction, so that nothing can be tuned to those. */
export const SWEEP: Conditions[] = [
  { roundTripMs: 5, jitterMs: 2 },
  { roundTripMs: 30, jitterMs: 5 },
  { roundTripMs: 80, jitterMs: 0 },
  { roundTripMs: 80, jitterMs: 35 },
  { roundTripMs: 200, jitterMs: 40 },
  { roundTripMs: 400, jitterMs: 20 },
  { roundTripMs: 400, jitterMs: 150 },
  { size: 0.4, period: 0.4 },
  { size: 0.6, period: 1.7 },
  { size: 3, period: 0.6 },
].map((change) => ({ ...STANDARD, ...change }));

const OURS: ClientName[] = ["routecord", "attached"];

function faultsOf({ avoidable, inOrder, failures }: Score): string[] {
  const faults = { "drew a 429": avoidable > 0, "broke order": !inOrder, failed: failures > 0 };
  return Object.entries(faults).flatMap(([fault, found]) => (found ? [fault] : []));
}

function describe(score: Score, ratio = "") {
  const { ms, jobMs, answeredMs, rateLimited, avoidable, inOrder, failures, runs } = score;
  if (runs.length === 0) return "fails";
  const refused = rateLimited || avoidable;
  const notes = [
    jobMs && `job ${jobMs}`,
    answeredMs && `answered ${answeredMs}`,
    !inOrder && "out of order",
    failures && `${failures} failed`,
  ];
  return [`${ms}${ratio}${refused ? ` (${refused})` : ""}`, ...notes].filter(Boolean).join(", ");
}

/** Targets in milliseconds hold under standard conditions only. */
function judge(name: WorkloadName, scores: Record<string, Score>, standard: boolean): string[] {
  const { targetMs = Infinity, jobTargetMs = Infinity, attachedToo } = workload(name, STANDARD);
  const bounds: Bound[] = [
    { client: "routecord", atMost: 1.05, times: "baseline" },
    { client: "attached", atMost: 1.1, times: "routecord" },
  ];
  if (standard) bounds.push({ client: "routecord", atMost: targetMs });
  if (standard && attachedToo) bounds.push({ client: "attached", atMost: targetMs });
  if (standard && name === "reads") {
    bounds.push({ client: "attached", atMost: 0.1, times: "discord.js" });
  }
  const figures = Object.entries(scores).map(([client, { ms }]) => [client, ms]);
  const missed = overBounds(Object.fromEntries(figures), bounds);
  for (const client of OURS.filter((ours) => ours in scores)) {
    missed.push(...faultsOf(scores[client]!).map((fault) => `${client} ${fault}`));
    const { jobMs = 0 } = scores[client]!;
    if (standard && jobMs > jobTargetMs) missed.push(`${client}'s job is over ${jobTargetMs}`);
  }
  return missed;
}

/** Every client on every workload. */
export async function race(workloads: WorkloadName[], conditions: Conditions, plan: Plan) {
  const { clients, runs } = plan;
  const standard = JSON.stringify(conditions) === JSON.stringify(STANDARD);
  const entries = workloads.flatMap((name) =>
    clients.map((client) => ({ workload: name, client, conditions })),
  );
  const all = await score(entries, plan);
  const rows = workloads.map((name) => {
    const scores = Object.fromEntries(clients.map((client) => [client, all.shift()!]));
    const job = workload(name, conditions);
    return {
      workload: name,
      floorMs: Math.round(floorMs(job, conditions)),
      targetMs: standard ? job.targetMs : undefined,
      missed: judge(name, scores, standard),
      scores,
    };
  });
  printTable(
    ["ms (429s)", ...clients.map(labelOf), "floor", "target", ""],
    rows.map((row) => [
      row.workload,
      ...clients.map((client) => describe(row.scores[client]!)),
      String(row.floorMs),
      String(row.targetMs ?? ""),
      verdict(row.missed),
    ]),
  );
  return { conditions, runs, rows };
}

/** Our client against the floor, under each of these conditions. */
export async function sweep(workloads: WorkloadName[], conditionsList: Conditions[], plan: Plan) {
  const entries = conditionsList.flatMap((conditions) =>
    workloads.map((name) => ({ workload: name, client: "routecord" as const, conditions })),
  );
  const scores = await score(entries, plan);
  const rows = entries.map(({ workload: name, conditions }, row) => ({
    workload: name,
    conditions,
    floorMs: Math.round(floorMs(workload(name, conditions), conditions)),
    missed: faultsOf(scores[row]!),
    score: scores[row]!,
  }));
  printTable(
    ["ms / floor (429s)", ...workloads],
    conditionsList.map((conditions) => [
      `${conditions.roundTripMs} ±${conditions.jitterMs} ms, size ×${conditions.size}, period ×${conditions.period}`,
      ...rows
        .filter((row) => row.conditions === conditions)
        .map((row) => describe(row.score, ` / ${row.floorMs}`)),
    ]),
  );
  return { runs: plan.runs, rows };
}
