// The limiter alone: what a step costs at any backlog, and what it leaves on the heap.
import { buildPackage, startProcess } from "./harness/processes.ts";
import { median, printTable, writeResults } from "./harness/report.ts";
import type { StepJobs } from "./steps/jobs.ts";

buildPackage();
const worker = await startProcess<StepJobs>(new URL("steps/jobs.ts", import.meta.url));
const backlogs = [100, 100_000];
const stepNs: Record<string, number[]> = {};
for (const shape of ["one lane", "one bucket", "a bucket each"] as const) {
  const runs = backlogs.map((): number[] => []);
  for (let run = 0; run < 5; run++) {
    for (const [index, waiting] of backlogs.entries())
      runs[index]!.push(await worker.call("stepNs", shape, waiting));
  }
  stepNs[shape] = runs.map((samples) => Math.round(median(samples)));
}
const heapKb = await worker.call("heapKb", 1_000_000);
await worker.stop();

printTable(
  ["ns per step", ...backlogs.map((waiting) => `${waiting} waiting`)],
  Object.entries(stepNs).map(([shape, figures]) => [shape, ...figures.map(String)]),
);
console.log("Heap in kB around a million distinct channels and tokens:", heapKb);
await writeResults("steps", { backlogs, stepNs, heapKb });
