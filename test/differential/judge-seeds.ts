// Runs seeded bot programs on @discordjs/rest and on other clients, under the same faults.
import { fork } from "node:child_process";
import { once } from "node:events";
import type { ClientName } from "./clients.ts";
import type { Verdict } from "./verdict.ts";

export interface Job {
  seeds: number[];
  clients: ClientName[];
  /** A built copy of routecord to judge in place of this one. */
  checkout?: string | undefined;
  /** Adds a timeline: around the first fault, around these calls, or of them all. */
  show?: "first" | "all" | number[] | undefined;
}

export interface Result extends Verdict {
  seed: number;
  client: ClientName;
  weather: string;
  timeline?: string;
}

export async function judgeSeeds(job: Job, processes = 1): Promise<Result[]> {
  const results: Result[] = [];
  const size = Math.ceil(job.seeds.length / processes);
  const shares = Map.groupBy(job.seeds, (_, at) => Math.floor(at / size)).values();
  await Promise.all(
    shares.map(async (seeds) => {
      const worker = fork(
        new URL("worker.ts", import.meta.url),
        [JSON.stringify({ ...job, seeds })],
        {
          execArgv: ["--conditions=routecord-source"],
        },
      );
      worker.on("message", (result: Result) => results.push(result));
      const [code] = await once(worker, "close");
      if (code !== 0) throw new Error(`The worker for seeds from ${seeds[0]} ended with ${code}`);
    }),
  );
  return results.toSorted((a, b) => a.seed - b.seed);
}
