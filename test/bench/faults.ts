// Usage: npx tsx test/bench/faults.ts [--calls N] [--seed N] [--fetch]
import { parseArgs } from "node:util";
import { faultRun } from "../client/fault-run.ts";

const { values } = parseArgs({
  options: {
    calls: { type: "string", default: "20000" },
    seed: { type: "string", default: "1" },
    fetch: { type: "boolean" },
  },
});
const calls = Number(values.calls);
const { problems, ...figures } = await faultRun({
  calls,
  seed: Number(values.seed),
  workers: 100,
  deadlineMs: 30_000 + calls * 10,
  fetch: values.fetch ? fetch : undefined,
});
console.log({ calls, ...figures, problems: problems.length });
for (const problem of problems.slice(0, 20)) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
