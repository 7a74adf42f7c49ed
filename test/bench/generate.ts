import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { buildPackage } from "./harness/processes.ts";
import { median, printTable, writeResults } from "./harness/report.ts";

const USAGE = `Usage: node -C routecord-source test/bench/generate.ts [speed] [scale] [types] [options]

  speed  generate, cold and unchanged, beside openapi-typescript plus prettier
  scale  generate on indexes of 1, 3 and 10 times the usual size
  types  the type instantiations that a one-call program adds
With none of these, all run. The exit code is 1 when routecord misses a target.

  --spec FILE  Discord's openapi.json, for the peer (../shared/data/openapi.json)
  --runs N     the median of this many (3)
  --no-build   measure dist/ as it is`;

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BENCH = join(ROOT, "test/bench");
const SCRATCH = join(BENCH, "dist/generate");
const CLI = join(ROOT, "dist/src/cli/main.js");

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    spec: { type: "string", default: join(ROOT, "../shared/data/openapi.json") },
    runs: { type: "string", default: "3" },
    "no-build": { type: "boolean" },
    help: { type: "boolean" },
  },
});

interface Row {
  name: string;
  value: number;
  unit: string;
  target?: string;
  met?: boolean;
}

function run(command: string, ...args: string[]): string {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: ROOT, encoding: "utf8" });
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** Times whole processes. The jobs take turns, so that a busy moment is shared between them. */
function timeAll(jobs: (() => void)[]): number[] {
  const times = jobs.map((): number[] => []);
  for (let round = 0; round < Number(values.runs); round++) {
    for (const [position, job] of jobs.entries()) {
      const startMs = performance.now();
      job();
      times[position]!.push(performance.now() - startMs);
    }
  }
  return times.map((each) => Math.round(median(each)));
}

function write(name: string, content: string | object): string {
  const file = join(SCRATCH, name);
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}

function cold(out: string, job: () => void): () => void {
  return () => {
    rmSync(out, { recursive: true, force: true });
    job();
  };
}

function speed(): Row[] {
  const out = join(SCRATCH, "sdk");
  const script = () => run("npm", "run", "generate", "--", "--out", out);
  const installed = () => run(process.execPath, CLI, "generate", "--out", out);
  const types = join(SCRATCH, "peer.ts");
  const peer = () => {
    run(join(BENCH, "node_modules/.bin/openapi-typescript"), values.spec, "-o", types);
    run(join(ROOT, "node_modules/.bin/prettier"), "--ignore-path=", "--write", types);
  };
  const [peerMs = 0, ...ours] = timeAll([
    peer,
    cold(out, script),
    script,
    cold(out, installed),
    installed,
  ]);
  const names = ["npm run generate", "routecord generate"].flatMap((command) => [
    { name: `${command}, cold`, limitMs: Math.round(peerMs / 2) },
    { name: `${command}, unchanged`, limitMs: Math.round(peerMs / 5) },
  ]);
  return [
    { name: "openapi-typescript plus prettier", value: peerMs, unit: "ms" },
    ...names.map(({ name, limitMs }, position) => {
      const value = ours[position]!;
      return { name, value, unit: "ms", target: `at most ${limitMs}`, met: value <= limitMs };
    }),
  ];
}

/** The real index and schemas, repeated under other paths and names, so that types grow too. */
function enlarge(copies: number): { file: string; routes: number } {
  const read = (name: string) => readFileSync(join(ROOT, "routes", name), "utf8");
  const index: object[] = [];
  const schemas = { ...JSON.parse(read("schemas.json")), operations: {}, types: {} };
  for (let copy = 0; copy < copies; copy++) {
    const prefixed = (path: string) => path.replace("/", `/copy${copy}/`);
    for (const entry of JSON.parse(read("index.json"))) {
      index.push({ ...entry, path: prefixed(entry.path) });
    }
    const { operations, types } = JSON.parse(read("schemas.json"), (_, value) => {
      if (value?.kind === "ref") value.name += `Copy${copy}`;
      else if (Array.isArray(value?.params)) value.name = value.name.replace(".", `Copy${copy}.`);
      else if (value?.by && value.cases) {
        const cases = Object.entries(value.cases);
        value.cases = Object.fromEntries(cases.map(([name, each]) => [`${name}Copy${copy}`, each]));
      }
      return value;
    });
    for (const key in operations) schemas.operations[prefixed(key)] = operations[key];
    for (const name in types) schemas.types[`${name}Copy${copy}`] = types[name];
  }
  mkdirSync(join(SCRATCH, `x${copies}`));
  write(`x${copies}/schemas.json`, schemas);
  return { file: write(`x${copies}/index.json`, index), routes: index.length };
}

function scale(): Row[] {
  const out = join(SCRATCH, "large");
  const indexes = [1, 3, 10].map(enlarge);
  const times = timeAll(
    indexes.map(({ file }) =>
      cold(out, () => run(process.execPath, CLI, "generate", "--index", file, "--out", out)),
    ),
  );
  return indexes.map(({ routes }, position) => {
    const row = { name: `${routes} routes, cold`, value: times[position]!, unit: "ms" };
    const linearMs = Math.round((times[0]! * routes) / indexes[0]!.routes);
    if (position === 0) return row;
    return { ...row, target: `at most ${linearMs}`, met: row.value <= linearMs };
  });
}

function types(): Row[] {
  const program = `import { createClient } from "routecord";
    const message = await createClient({ token: "t" }).messages.create("1", { content: "hi" });
    console.log(message.id);`;
  const config = (file: string) => ({
    compilerOptions: {
      strict: true,
      module: "nodenext",
      target: "es2023",
      types: ["node"],
      skipLibCheck: true,
      paths: { routecord: [join(ROOT, "dist/src/index.d.ts")] },
    },
    files: [file],
  });
  return [BENCH, ROOT].map((home) => {
    const tsc = join(home, "node_modules/typescript/bin/tsc");
    const count = (source: string) => {
      const project = write("tsconfig.json", config(write("program.mts", source)));
      const report = run(process.execPath, tsc, "-p", project, "--noEmit", "--extendedDiagnostics");
      return Number(/Instantiations:\s+(\d+)/.exec(report)![1]);
    };
    const value = count(program) - count("export {};");
    const name = `one call, TypeScript ${run(process.execPath, tsc, "-v").replace(/[^\d.]/g, "")}`;
    return { name, value, unit: "instantiations", target: "under 5000", met: value < 5000 };
  });
}

const parts = new Map(Object.entries({ speed, scale, types }));
if (values.help || positionals.some((name) => !parts.has(name)) || !(Number(values.runs) >= 1)) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}

if (!values["no-build"]) buildPackage();
rmSync(SCRATCH, { recursive: true, force: true });
mkdirSync(SCRATCH, { recursive: true });
const chosen = positionals.length > 0 ? positionals : [...parts.keys()];
const rows = chosen.flatMap((name) => parts.get(name)!());
rmSync(SCRATCH, { recursive: true });

printTable(
  ["Measure", "Result", "Target", "Met"],
  rows.map(({ name, value, unit, target = "", met }) => [
    name,
    `${value} ${unit}`,
    target,
    met === undefined ? "" : met ? "yes" : "NO",
  ]),
);
if (rows.some(({ met }) => met === false)) process.exitCode = 1;
if (positionals.length === 0) await writeResults("generate", { rows });
