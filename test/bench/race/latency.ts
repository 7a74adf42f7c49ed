import type { ClientName } from "../harness/bots.ts";
import { printTable } from "../harness/report.ts";
import { floorMs } from "./floor.ts";
import { score, type Score } from "./heats.ts";
import { STANDARD, workload, type Conditions, type WorkloadName } from "./workloads.ts";

export interface Plan {
  workloads: WorkloadName[];
  clients: ClientName[];
  runs: number;
  parallel: number;
}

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

const faultless = ({ avoidable, inOrder }: Score) => avoidable === 0 && inOrder;

function describe({ ms, rateLimited, avoidable, inOrder }: Score, ratio = ""): string {
  const refused = rateLimited || avoidable;
  return `${ms}${ratio}${refused ? ` (${refused})` : ""}${inOrder ? "" : " out of order"}`;
}

/** Every client on every workload. Targets hold under standard conditions only. */
export async function race({ workloads, clients, runs, parallel }: Plan, conditions: Conditions) {
  const standard = JSON.stringify(conditions) === JSON.stringify(STANDARD);
  const entries = workloads.flatMap((name) =>
    clients.map((client) => ({ workload: name, client, conditions })),
  );
  const all = await score(entries, runs, parallel);
  const rows = workloads.map((name) => {
    const scores = Object.fromEntries(clients.map((client) => [client, all.shift()!]));
    const job = workload(name, conditions);
    const targetMs = standard ? job.targetMs : undefined;
    const ours = scores.routecord;
    const met = ours && faultless(ours) && ours.ms <= (targetMs ?? Infinity);
    return { workload: name, floorMs: Math.round(floorMs(job, conditions)), targetMs, met, scores };
  });
  printTable(
    ["ms (429s)", ...clients, "floor", "target", ""],
    rows.map((row) => [
      row.workload,
      ...clients.map((client) => describe(row.scores[client]!)),
      String(row.floorMs),
      String(row.targetMs ?? ""),
      row.met === false ? "MISSED" : "",
    ]),
  );
  return { conditions, runs, rows };
}

/** Our client against the floor, under each of these conditions. */
export async function sweep({ workloads, runs, parallel }: Plan, conditionsList: Conditions[]) {
  const entries = conditionsList.flatMap((conditions) =>
    workloads.map((name) => ({ workload: name, client: "routecord" as const, conditions })),
  );
  const scores = await score(entries, runs, parallel);
  const rows = entries.map(({ workload: name, conditions }, row) => ({
    workload: name,
    conditions,
    floorMs: Math.round(floorMs(workload(name, conditions), conditions)),
    met: faultless(scores[row]!),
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
  return { runs, rows };
}
