import { setTimeout as sleep } from "node:timers/promises";
import type { ClientName } from "../harness/bots.ts";
import { startProcess } from "../harness/processes.ts";
import { startFakeHost, type Host } from "../harness/remote-fake.ts";
import { median } from "../harness/report.ts";
import type { Racer } from "./racer.ts";
import { globalPerSecond, workload, type Conditions, type WorkloadName } from "./workloads.ts";

export interface Entry {
  workload: WorkloadName;
  client: ClientName;
  conditions: Conditions;
}

interface Run {
  ms: number;
  rateLimited: number;
  /** All but the first 429 of a hidden limit, which no header foretells. */
  avoidable: number;
  inOrder: boolean;
}

/** `ms` and `rateLimited` are medians; `avoidable` and `inOrder` are those of the worst run. */
export interface Score extends Run {
  runs: Run[];
}

/** How many run at once, and how far apart they start so that their bursts do not meet. */
const HEATS = { light: { size: 40, apartMs: 200 }, heavy: { size: 3, apartMs: 330 } };
/** These start first, from the last, so that the others fit inside them. */
const LONGEST: WorkloadName[] = ["stale", "family", "reactions", "chat", "token"];
const HOSTS = 3;
const RUN_TIMEOUT_MS = 120_000;

export const startRacer = () => startProcess<Racer>(new URL("racer.ts", import.meta.url));

/** Scores each entry. The nth run of every client meets the same seeded jitter. */
export async function score(entries: Entry[], runs: number, parallel: number): Promise<Score[]> {
  const hosts = await Promise.all(Array.from({ length: HOSTS }, startFakeHost));
  const results = entries.map((): Run[] => []);
  try {
    for (const [weight, { size, apartMs }] of Object.entries(HEATS)) {
      const waiting = Array.from({ length: runs }, (_, run) =>
        entries.map((entry, row) => ({ entry, row, seed: run + 1 })),
      )
        .flat()
        .filter(({ entry }) => (weight === "heavy") === !!workloadOf(entry).heavy)
        .sort((a, b) => LONGEST.indexOf(b.entry.workload) - LONGEST.indexOf(a.entry.workload));
      while (waiting.length > 0) {
        const heat = waiting.splice(0, Math.min(size, parallel));
        process.stderr.write(".".repeat(heat.length));
        // Starting a process is the heaviest thing here, so all have started before any is timed.
        const starts = await Promise.all(
          heat.map(({ entry, seed }, lane) => prepare(entry, seed, hosts[lane % HOSTS]!)),
        );
        await Promise.all(
          heat.map(async ({ row }, lane) => {
            await sleep((lane + 1) * apartMs);
            results[row]!.push(await starts[lane]!());
          }),
        );
      }
    }
  } finally {
    await Promise.all(hosts.map((host) => host.stop()));
  }
  return results.map((all) => ({
    ms: Math.round(median(all.map(({ ms }) => ms))),
    rateLimited: median(all.map(({ rateLimited }) => rateLimited)),
    avoidable: Math.max(...all.map(({ avoidable }) => avoidable)),
    inOrder: all.every(({ inOrder }) => inOrder),
    runs: all,
  }));
}

function workloadOf(entry: Entry) {
  return workload(entry.workload, entry.conditions);
}

async function prepare(entry: Entry, seed: number, host: Host): Promise<() => Promise<Run>> {
  const { conditions, client } = entry;
  const { limit, hiddenLimit, placeOf, calls: expected } = workloadOf(entry);
  const limits = { globalPerSecond: globalPerSecond(conditions) };
  const baseUrl = await host.call("open", { ...limits, latency: conditions, seed });
  if (limit) await host.call("invoke", baseUrl, "setLimit", ...limit);
  if (hiddenLimit) await host.call("invoke", baseUrl, "setHiddenLimit", ...hiddenLimit);
  const racer = await startRacer();
  await racer.call("load", client, { ...limits, baseUrl });

  return async () => {
    const watchdog = setTimeout(() => void racer.stop(), RUN_TIMEOUT_MS);
    const label = `${client} on ${entry.workload}`;
    const ms = await racer.call("run", entry.workload, conditions).catch((cause: unknown) => {
      throw new Error(`${label} failed or hung`, { cause });
    });
    clearTimeout(watchdog);
    await racer.stop();

    const { calls, stats } = await host.call("close", baseUrl);
    const applied = calls.filter((call) => call.applied);
    if (applied.length !== expected) {
      throw new Error(`${label}: ${applied.length} calls took effect, not ${expected}`);
    }
    return {
      ms: Math.round(ms),
      rateLimited: stats.rateLimited,
      avoidable: stats.rateLimited - Math.min(1, stats.limitedBy.hidden),
      inOrder: !placeOf || applied.every((call, place) => placeOf(call) === place),
    };
  };
}
