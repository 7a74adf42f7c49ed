import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { CLIENTS } from "./harness/bots.ts";
import { PACKAGES } from "./harness/peers.ts";
import { buildPackage, root } from "./harness/processes.ts";
import { writeResults } from "./harness/report.ts";
import { COSTS, costs } from "./race/costs.ts";
import { race, sweep, SWEEP } from "./race/latency.ts";
import { STANDARD } from "./race/workload.ts";
import { workload, WORKLOADS } from "./race/workloads.ts";

const USAGE = `Usage: npm run bench -- [race] [variants] [costs] [sweep] [options]

  race      every client on the latency workloads
  variants  routecord on other forms of those workloads
  costs     CPU per call, heap per queued call, and start-up
  sweep     routecord against the floor, over other round trips, jitters and limits
With none of these, all but the sweep run. The exit code is 1 when routecord misses a target.
The client "attached" is discord.js with routecord. Workloads over TLS need openssl.

  --workloads A,B   ${[...WORKLOADS, ...COSTS].join(", ")}
  --clients A,B     ${CLIENTS.join(", ")}
  --baseline DIR    another built checkout, run as "baseline". routecord may be 5% slower on
                    a workload, use 5% more CPU, and take 10% longer to start
  --runs N          the median of this many (3; 1 for the sweep)
  --round-trip MS   (80)
  --jitter MS       each leg varies by up to this much (15)
  --size X          multiplies the size of every limit and job (1)
  --period X        multiplies the period of every bucket (1)
  --parallel N      at most this many runs at once
  --out DIR         where results go; only a run of everything writes test/bench/results
  --no-build        measure dist/ as it is`;

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    workloads: text,
    clients: text,
    baseline: text,
    runs: text,
    "round-trip": text,
    jitter: text,
    size: text,
    period: text,
    parallel: text,
    out: text,
    "no-build": { type: "boolean" },
    help: { type: "boolean" },
  },
});

function refuse(reason: string): never {
  console.error(`${reason}\n\n${USAGE}`);
  process.exit(2);
}

function choose<Name extends string>(given: string | undefined, known: readonly Name[]): Name[] {
  const names = given ? given.split(",") : known;
  const unknown = names.find((name) => !known.includes(name as Name));
  if (unknown !== undefined) refuse(`"${unknown}" is not one of ${known.join(", ")}.`);
  return known.filter((name) => names.includes(name));
}

function number(flag: keyof typeof values, fallback: number, least: number): number {
  const value = Number(values[flag] ?? fallback);
  return value >= least ? value : refuse(`--${flag} must be a number, ${least} or more.`);
}

if (values.help) {
  console.log(USAGE);
  process.exit();
}

const parts = choose(positionals.join() || "race,variants,costs", [
  "race",
  "variants",
  "costs",
  "sweep",
]);
const chosen = choose(values.workloads, [...WORKLOADS, ...COSTS]);
const chosenCosts = COSTS.filter((name) => chosen.includes(name));
const chosenWorkloads = WORKLOADS.filter((name) => chosen.includes(name));
const variants = chosenWorkloads.filter((name) => workload(name, STANDARD).variant);
const workloads = chosenWorkloads.filter((name) => !variants.includes(name));
// npm runs a script from the package's root, wherever it was called.
const baseline = values.baseline && resolve(process.env.INIT_CWD ?? "", values.baseline);
if (baseline && !existsSync(`${baseline}/dist`)) refuse(`${baseline} is not a built checkout.`);
const plan = {
  clients: choose(
    values.clients,
    CLIENTS.filter((client) => baseline || client !== "baseline"),
  ),
  baseline,
  runs: number("runs", 3, 1),
  parallel: number("parallel", Infinity, 1),
};
const conditions = {
  roundTripMs: number("round-trip", STANDARD.roundTripMs, 0),
  jitterMs: number("jitter", STANDARD.jitterMs, 0),
  size: number("size", STANDARD.size, 0.2),
  period: number("period", STANDARD.period, 0.01),
};
const ownConditions = values["round-trip"] ?? values.jitter ?? values.size ?? values.period;
const partial = values.workloads ?? values.clients ?? values.runs ?? ownConditions;

const versionAt = (folder: string): string =>
  JSON.parse(readFileSync(`${folder}/package.json`, "utf8")).version;
const versions = {
  ...(baseline && { baseline: versionAt(baseline) }),
  ...Object.fromEntries(
    Object.values(PACKAGES).map((name) => [
      name,
      versionAt(`${root}test/bench/node_modules/${name}`),
    ]),
  ),
};
console.log(
  Object.entries({ Node: process.versions.node, ...versions })
    .map((pair) => pair.join(" "))
    .join(", "),
);

async function finish(name: string, results: { rows: { missed: string[] }[] }) {
  if (results.rows.some(({ missed }) => missed.length > 0)) process.exitCode = 1;
  if (values.out ?? !partial) await writeResults(name, { versions, ...results }, values.out);
}

if (!values["no-build"]) buildPackage();
if (parts.includes("race") && workloads.length > 0) {
  await finish("race", await race(workloads, conditions, plan));
}
if (parts.includes("variants") && variants.length > 0) {
  const clients = plan.clients.filter((client) => client === "routecord" || client === "baseline");
  await finish("variants", await race(variants, conditions, { ...plan, clients }));
}
if (parts.includes("costs") && chosenCosts.length > 0) {
  await finish("costs", await costs(chosenCosts, plan));
}
if (parts.includes("sweep") && workloads.length > 0) {
  const once = { ...plan, runs: number("runs", 1, 1) };
  await finish("sweep", await sweep(workloads, ownConditions ? [conditions] : SWEEP, once));
}
