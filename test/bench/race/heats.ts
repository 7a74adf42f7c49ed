// Runs many measurements side by side, each client in a process of its own.
import { setTimeout as sleep } from "node:timers/promises";
import type { ClientName } from "../harness/bots.ts";
import { loopbackCertificate } from "../harness/certificate.ts";
import { NO_GLOBAL_LIMIT } from "../harness/peers.ts";
import { startProcess, type ProcessOptions } from "../harness/processes.ts";
import { startFakeHost, type Host } from "../harness/remote-fake.ts";
import { median } from "../harness/report.ts";
import type { Racer } from "./racer.ts";
import { edgeTripMs, globalPerSecond, type Conditions } from "./workload.ts";
import { workload, type WorkloadName } from "./workloads.ts";

export interface Plan {
  clients: ClientName[];
  /** The checkout that the client "baseline" comes from. */
  baseline?: string | undefined;
  runs: number;
  parallel: number;
}

export interface Entry {
  workload: WorkloadName;
  client: ClientName;
  conditions: Conditions;
}

interface Run {
  ms: number;
  jobMs?: number | undefined;
  answeredMs?: number | undefined;
  rateLimited: number;
  /** All but the first 429 each time that a hidden limit runs out, which no header foretells. */
  avoidable: number;
  inOrder: boolean;
}

/** Times and `rateLimited` are medians; `avoidable` and `inOrder` are those of the worst run. */
export interface Score extends Run {
  /** Runs that threw, hung or lost a call. They are left out of the other figures. */
  failures: number;
  runs: Run[];
}

/** How many run at once, and how far apart they start so that their bursts do not meet. */
const LOADS = {
  /** A few dozen calls, and mostly sleep. */
  light: { atOnce: Infinity, apartMs: 200 },
  /** Hundreds of calls, at 50 a second. */
  paced: { atOnce: 6, apartMs: 500 },
  /** Hundreds of calls at once, and again after each 429. */
  unpaced: { atOnce: 3, apartMs: 330 },
};
/** A heat's processes all exist at once, so this bounds memory, at about 4 GB. */
const HEAT_SIZE = 120;
/** These start first, from the last, so that the others fit inside them. */
const LONGEST: WorkloadName[] = [
  "stale",
  "family",
  "reactions",
  "chat",
  "broadcast",
  "busy",
  "ticket",
  "dashboard",
  "token",
  "counter",
  "neighbour",
  "stream",
  "quiet",
];
const HOSTS = 3;
const RUN_TIMEOUT_MS = 120_000;

export function startRacer(options: ProcessOptions) {
  return startProcess<Racer>(new URL("racer.ts", import.meta.url), options);
}

export function checkoutOf(client: ClientName, { baseline }: Pick<Plan, "baseline">) {
  return client === "baseline" ? baseline : undefined;
}

function loadOf(entry: Entry): keyof typeof LOADS {
  if (!workload(entry.workload, entry.conditions).heavy) return "light";
  return NO_GLOBAL_LIMIT.includes(entry.client) ? "unpaced" : "paced";
}

/** Scores each entry. The nth run of every client meets the same seeded jitter. */
export async function score(entries: Entry[], plan: Plan): Promise<Score[]> {
  const hosts = await Promise.all(Array.from({ length: HOSTS }, startFakeHost));
  const results = new Map(entries.map((entry) => [entry, [] as Run[]]));
  const planned = Array.from({ length: plan.runs }, (_, run) =>
    entries.map((entry) => ({ entry, seed: run + 1 })),
  )
    .flat()
    .sort((a, b) => LONGEST.indexOf(b.entry.workload) - LONGEST.indexOf(a.entry.workload));

  async function ready({ entry, seed }: (typeof planned)[number], place: number) {
    const run = await prepare(entry, seed, hosts[place % HOSTS]!, checkoutOf(entry.client, plan));
    return async () => {
      try {
        results.get(entry)!.push(await run());
        process.stderr.write(".");
      } catch (error) {
        console.error(`\n${entry.client} on ${entry.workload}: ${String(error).split("\n")[0]}`);
      }
    };
  }

  try {
    for (const [load, { atOnce, apartMs }] of Object.entries(LOADS)) {
      const waiting = planned.filter(({ entry }) => loadOf(entry) === load);
      while (waiting.length > 0) {
        // Starting a process is the heaviest thing here, so all have started before any is timed.
        const heat = await Promise.all(waiting.splice(0, HEAT_SIZE).map(ready));
        await stagger(heat, Math.min(atOnce, plan.parallel), apartMs);
      }
    }
  } finally {
    await Promise.all(hosts.map((host) => host.stop()));
  }
  return [...results.values()].map((runs) => summarize(runs, plan.runs));
}

async function stagger(runs: (() => Promise<void>)[], atOnce: number, apartMs: number) {
  const running = new Set<Promise<unknown>>();
  for (const run of runs) {
    if (running.size >= atOnce) await Promise.race(running);
    await sleep(apartMs);
    const ended: Promise<unknown> = run().then(() => running.delete(ended));
    running.add(ended);
  }
  await Promise.all(running);
}

function summarize(runs: Run[], planned: number): Score {
  return {
    ms: Math.round(median(runs.map(({ ms }) => ms))),
    jobMs: runs[0]?.jobMs && Math.round(median(runs.map(({ jobMs }) => jobMs!))),
    answeredMs:
      runs[0]?.answeredMs && Math.round(median(runs.map(({ answeredMs }) => answeredMs!))),
    rateLimited: median(runs.map(({ rateLimited }) => rateLimited)),
    avoidable: Math.max(0, ...runs.map(({ avoidable }) => avoidable)),
    inOrder: runs.every(({ inOrder }) => inOrder),
    failures: planned - runs.length,
    runs,
  };
}

/** Opens a fake and loads the client. Returns the run itself. */
async function prepare(entry: Entry, seed: number, host: Host, checkout: string | undefined) {
  const { conditions, client } = entry;
  const {
    limit,
    hiddenLimit,
    edge,
    placeOf,
    isDone,
    calls: planned,
  } = workload(entry.workload, conditions);
  const limits = { globalPerSecond: globalPerSecond(conditions) };
  const fake = await host.call("open", { ...limits, latency: conditions, seed });
  if (limit) await host.call("invoke", fake, "setLimit", ...limit);
  if (hiddenLimit) await host.call("invoke", fake, "setHiddenLimit", ...hiddenLimit);
  const certificate = edge && loopbackCertificate();
  const baseUrl = certificate
    ? await host.call("addEdge", fake, certificate, edgeTripMs(conditions))
    : fake;
  const racer = await startRacer({ checkout, trust: certificate?.file });
  await racer.call("load", client, { ...limits, baseUrl, http2: edge === "h2" });

  return async (): Promise<Run> => {
    const watchdog = setTimeout(() => void racer.stop(), RUN_TIMEOUT_MS);
    const {
      ms,
      jobMs,
      answeredMs,
      replies = 0,
    } = await racer.call("run", entry.workload, conditions, seed).finally(() => {
      clearTimeout(watchdog);
      return racer.stop();
    });

    const { calls, stats } = await host.call("close", fake);
    const applied = calls.filter((call) => call.applied);
    if (isDone && !isDone(applied)) throw new Error("Its calls left the wrong state");
    if (!isDone && applied.length !== planned + replies) {
      throw new Error(`${applied.length} calls took effect, not ${planned + replies}`);
    }
    const places = placeOf ? applied.map(placeOf).filter(Number.isInteger) : [];
    const unforeseen = calls.filter(
      ({ limitedBy }, at) => limitedBy === "hidden" && calls[at - 1]?.applied,
    );
    return {
      ms: Math.round(ms),
      jobMs: jobMs && Math.round(jobMs),
      answeredMs: answeredMs && Math.round(answeredMs),
      rateLimited: stats.rateLimited,
      avoidable: stats.rateLimited - unforeseen.length,
      inOrder: places.every((place, at) => at === 0 || place > places[at - 1]!),
    };
  };
}
