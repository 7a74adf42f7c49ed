// node -C routecord-source test/limiter/soak.ts KIND COUNT [FIRST_SEED]. A count of 1 prints that schedule step by step.
import { SCENARIOS } from "./simulation/scenarios.ts";
import { simulate } from "./simulation/simulate.ts";

const [kind, ...numbers] = process.argv.slice(2);
const [count = 100_000, first = 0] = numbers.map(Number);
if (!SCENARIOS[kind]) throw new Error(`KIND is one of ${Object.keys(SCENARIOS).join(", ")}`);

/** For each kind of fault, its seeds, and for each excuse, the schedules that needed it. */
const failed = new Map();
const excused = new Map();
for (let seed = first; seed < first + count; seed++) {
  const { faults, excuses } = simulate(
    SCENARIOS[kind],
    seed,
    count === 1 ? console.log : undefined,
  );
  for (const reason of new Set(excuses)) excused.set(reason, (excused.get(reason) ?? 0) + 1);
  if (faults.length === 0) continue;
  const fault = faults[0].replace(/^\S+ /, "").replaceAll(/\b(?!429)\d+/g, "N");
  if (!failed.has(fault)) failed.set(fault, []);
  failed.get(fault).push(seed);
}
for (const [reason, schedules] of excused) console.log(`excused in ${schedules}: ${reason}`);
for (const [fault, seeds] of failed)
  console.log(`failed in ${seeds.length}: ${fault} (seeds ${seeds.slice(0, 8).join(", ")})`);
console.log(`${[...failed.values()].flat().length} of ${count} schedules failed`);
process.exitCode = failed.size ? 1 : 0;
