// How often the probe names a model under jitter, and how often wrongly: node -C routecord-source test/bench/probe.ts
import { probeFake, spend, STEPS } from "../probe/set-up.ts";
import { printTable, writeResults } from "./harness/report.ts";

const SEEDS = Array.from({ length: 10 }, (_, at) => at + 1);
const LATENCY = { roundTripMs: 800, jitterMs: 400 };
const LIMITS = [
  { model: "token_bucket", limit: 5, perMs: 5000 },
  { model: "token_bucket", limit: 5, perMs: 20_000 },
  { model: "token_bucket", limit: 10, perMs: 3000 },
  { model: "fixed_window", limit: 5, perMs: 1000 },
  { model: "fixed_window", limit: 5, perMs: 5000 },
  { model: "fixed_window", limit: 20, perMs: 300_000 },
  { model: "single", perMs: 250 },
  { model: "global_only" },
];
/** Those that need no id but the guild's, so that any of them can be probed alone. */
const PATHS = STEPS.filter(({ params, query }) => {
  const needs = Object.values({ ...params, ...query });
  return needs.join() === "guild";
}).map(({ path }) => path);

const rows = [];
for (const [at, limit] of LIMITS.entries()) {
  const path = PATHS[at]!;
  const spentCalls = "limit" in limit ? [0, 1, 2] : [0];
  const runs = SEEDS.flatMap((seed) =>
    spentCalls.map(async (spent) => {
      const prepare = (fake: never) => spend(fake, path, spent);
      const options = {
        limits: { [path]: limit },
        latency: LATENCY,
        seed: seed * 100 + at,
        prepare,
      };
      return (await probeFake(options)).rows[path].model;
    }),
  );
  const models = await Promise.all(runs);
  const right = models.filter((model) => model === limit.model).length;
  const unknown = models.filter((model) => model === "unknown").length;
  rows.push({ limit, runs: models.length, right, unknown, wrong: models.length - right - unknown });
}

printTable(
  ["Model, limit, period (ms)", "Runs", "Right", "Unknown", "Wrong"],
  rows.map(({ limit, ...counts }) => [
    Object.values(limit).join(", "),
    ...Object.values(counts).map(String),
  ]),
);
await writeResults("probe", { latency: LATENCY, rows });
if (rows.some(({ wrong }) => wrong > 0)) process.exitCode = 1;
