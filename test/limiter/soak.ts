// npx tsx test/limiter/soak.ts COUNT [FIRST_SEED]. A count of 1 prints that schedule step by step.
import { simulate } from "./simulation.ts";

const [count = 1_000_000, first = 0] = process.argv.slice(2).map(Number);
let failed = 0;
for (let seed = first; seed < first + count; seed++) {
  const faults = simulate(seed, count === 1 ? console.log : undefined);
  if (faults.length && ++failed <= 20) console.log(`seed ${seed}: ${faults[0]}`);
}
console.log(`${failed} of ${count} schedules failed`);
process.exitCode = failed ? 1 : 0;
