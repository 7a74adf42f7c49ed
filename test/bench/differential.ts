// Holds routecord to plain discord.js on seeded bot programs, on a virtual clock.
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { CAUSES } from "../differential/causes.ts";
import { EXCEPTIONS } from "../differential/exceptions.ts";
import { judgeSeeds, type Job, type Result } from "../differential/judge-seeds.ts";
import type { Finding } from "../differential/verdict.ts";
import { WEATHER_NAMES, weatherNameOf } from "../differential/weather.ts";
import { printTable } from "./harness/report.ts";

const USAGE = `Usage: node test/bench/differential.ts [options]

  --seeds N       seeds 1 to N, or A-B (2000)
  --weather TEXT  only those whose weather has this in its name: ${WEATHER_NAMES.join(", ")}
  --seed N        one seed, with a timeline around its first fault
  --calls A,B     with --seed: the timeline around these calls, or of "all"
  --clients A,B   attached,typed by default; discord.js is the control
  --checkout DIR  a built copy of routecord to judge in place of this one
  --processes N   (${availableParallelism()})
  --list N        how many faults to list (20)
The exit code is 1 if a call is lost, late or doubled with no excuse, or a final state differs.`;

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: {
    seeds: { ...text, default: "2000" },
    weather: { ...text, default: "" },
    seed: text,
    calls: text,
    clients: { ...text, default: "attached,typed" },
    checkout: text,
    processes: { ...text, default: String(availableParallelism()) },
    list: { ...text, default: "20" },
    help: { type: "boolean" },
  },
});

const range = values.seed ? [values.seed, values.seed] : values.seeds.split("-");
const [from, to] = [Number(range.at(-2) ?? 1), Number(range.at(-1))];
const seeds = Array.from({ length: to - from + 1 }, (_, n) => from + n).filter((seed) =>
  weatherNameOf(seed).includes(values.weather),
);
if (values.help || seeds.length === 0) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}

const clients = values.clients.split(",") as Job["clients"];
const shown = values.calls === "all" ? "all" : values.calls?.split(",").map(Number);
const results = await judgeSeeds(
  {
    seeds,
    clients,
    checkout: values.checkout && resolve(values.checkout),
    show: values.seed ? (shown ?? "first") : undefined,
  },
  Number(values.processes),
);

const faults = results.flatMap(({ findings, ...result }) =>
  findings
    .filter(({ excuse }) => !excuse)
    .map((finding) => ({ ...result, ...finding, cause: finding.cause ?? "other" })),
);
if (faults.length > 0) process.exitCode = 1;
if (values.seed) console.log(results.map(({ timeline }) => timeline).join("\n\n"));
else summarize();

function summarize(): void {
  const sum = (some: Result[], figure: (result: Result) => number) =>
    String(some.reduce((total, result) => total + figure(result), 0));
  const count = (some: Result[], matches: (finding: Finding) => boolean) =>
    sum(some, ({ findings }) => findings.filter(matches).length);
  const kinds = ["lost", "late", "doubled", "differs"];

  for (const client of clients) {
    const all = results.filter((result) => result.client === client);
    const groups = [...Map.groupBy(all, ({ weather }) => weather), ["all", all] as const];
    printTable(
      [client, "discord.js finished", ...kinds, "excused", "states compared", "saved"],
      groups.map(([weather, some]) => [
        weather,
        sum(some, ({ finished }) => finished),
        ...kinds.map((name) => count(some, ({ kind, excuse }) => kind === name && !excuse)),
        count(some, ({ excuse }) => !!excuse),
        sum(some, ({ compared }) => compared),
        sum(some, ({ saved }) => saved),
      ]),
    );
  }
  printTable(
    ["Excused", ...clients],
    Object.entries(EXCEPTIONS).map(([name, description]) => [
      description,
      ...clients.map((client) =>
        count(
          results.filter((result) => result.client === client),
          ({ excuse }) => excuse === name,
        ),
      ),
    ]),
  );

  printTable(
    ["Not excused", ...clients],
    Object.entries(CAUSES).map(([name, description]) => [
      description,
      ...clients.map((client) =>
        String(faults.filter((fault) => fault.client === client && fault.cause === name).length),
      ),
    ]),
  );

  // A run's later faults mostly follow from its first.
  const listed = faults.toSorted(
    (a, b) => Number(b.cause === "other") - Number(a.cause === "other"),
  );
  const runs = [...Map.groupBy(listed, ({ seed, client }) => `${seed} ${client}`).values()];
  console.log(
    `\n${seeds.length} seeds in ${Math.round(process.uptime())} s. Runs with a fault: ${runs.length}.`,
  );
  for (const [{ seed, client, weather, kind, calls, detail, cause }, ...more] of runs.slice(
    0,
    Number(values.list),
  )) {
    const rest = more.length > 0 ? `, and ${more.length} more` : "";
    console.log(
      `--seed ${seed} --clients ${client} (${weather}): ${kind} #${calls[0]} ${detail} [${cause}]${rest}`,
    );
  }
}
