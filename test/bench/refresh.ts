import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { refresh } from "../../codegen/refresh/refresh.ts";
import { median, printTable, writeResults } from "./harness/report.ts";

const USAGE = `Usage: node -C routecord-source test/bench/refresh.ts [options]

Times refresh on the real sources, and on specs of 3 and 10 times the size. The exit code is 1
when its time grows faster than the spec.

  --spec FILE        Discord's openapi.json (../shared/data/openapi.json)
  --userdoccers DIR  Userdoccers' pages (../shared/data/userdoccers/pages)
  --runs N           the median of this many (3)`;

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** Both sources are always given, so nothing is downloaded. */
const NO_DOWNLOADS = { spec: "http://127.0.0.1:1/", userdoccers: "http://127.0.0.1:1/" };

const { values } = parseArgs({
  options: {
    spec: { type: "string", default: join(ROOT, "../shared/data/openapi.json") },
    userdoccers: { type: "string", default: join(ROOT, "../shared/data/userdoccers/pages") },
    runs: { type: "string", default: "3" },
    help: { type: "boolean" },
  },
});
if (values.help || !(Number(values.runs) >= 1)) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}

const scratch = mkdtempSync(join(tmpdir(), "routecord-bench-"));

/** The real spec and annotations, repeated under other paths and names. */
function enlarge(copies: number) {
  const specText = readFileSync(values.spec, "utf8");
  const spec = JSON.parse(specText);
  const annotations = JSON.parse(readFileSync(join(ROOT, "routes/annotations.json"), "utf8"));
  const annotated = Object.entries<{ add?: object }>(annotations.routes);
  for (let copy = 1; copy < copies; copy++) {
    const moved = (route: string) => route.replace("/", `/copy${copy}/`);
    const { paths, components } = JSON.parse(
      specText.replaceAll("#/components/schemas/", `$&Copy${copy}`),
    );
    for (const path in paths) spec.paths[moved(path)] = paths[path];
    for (const name in components.schemas) {
      spec.components.schemas[`Copy${copy}${name}`] = components.schemas[name];
    }
    for (const [route, annotation] of annotated.filter(([, { add }]) => !add)) {
      annotations.routes[moved(route)] = JSON.parse(JSON.stringify(annotation), (key, value) =>
        key === "function" ? `copy${copy}${value}` : value,
      );
    }
  }
  const out = join(scratch, `x${copies}`);
  mkdirSync(out);
  const files = { spec: join(out, "openapi.json"), annotations: join(out, "annotations.json") };
  writeFileSync(files.spec, JSON.stringify(spec, null, 2));
  writeFileSync(files.annotations, JSON.stringify(annotations));
  // The corrections do not fit the copies' names, so those have problems to force past.
  return { ...files, out, userdoccers: values.userdoccers, force: copies > 1 };
}

/** The first run is not counted. It leaves the output that the others compare with. */
async function timed(job: () => Promise<boolean> | boolean): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run <= Number(values.runs); run++) {
    const startMs = performance.now();
    if (!(await job())) throw new Error("refresh failed: run it by itself to see why");
    times.push(performance.now() - startMs);
  }
  return Math.round(median(times.slice(1)));
}

try {
  const args = ["--spec", values.spec, "--userdoccers", values.userdoccers, "--out", scratch];
  const commandMs = await timed(
    () => spawnSync("npm", ["run", "refresh", "--", ...args], { cwd: ROOT }).status === 0,
  );

  const sizes: { copies: number; routes: number; types: number; ms: number }[] = [];
  for (const copies of [1, 3, 10]) {
    const options = enlarge(copies);
    const ms = await timed(async () => (await refresh(options, NO_DOWNLOADS)).ok);
    const { operations, types } = JSON.parse(
      readFileSync(join(options.out, "schemas.json"), "utf8"),
    );
    const [routes, named] = [Object.keys(operations).length, Object.keys(types).length];
    sizes.push({ copies, routes, types: named, ms });
  }
  // The pages cost the same at every size, which would hide a curve, so compare what a copy adds.
  const [one, three, ten] = sizes.map(({ ms }) => ms) as [number, number, number];
  const msPerCopy = { upTo3: Math.round((three - one) / 2), upTo10: Math.round((ten - three) / 7) };
  const linear = ten <= 10 * one && msPerCopy.upTo10 <= 1.5 * msPerCopy.upTo3;

  printTable(
    ["Spec", "Routes", "Types", "Time, without start-up"],
    sizes.map(({ copies, routes, types, ms }) => [
      `${copies}x`,
      `${routes}`,
      `${types}`,
      `${ms} ms`,
    ]),
  );
  console.log(`\nnpm run refresh on the real sources: ${commandMs} ms`);
  console.log(`A further copy adds ${msPerCopy.upTo3} ms up to 3, then ${msPerCopy.upTo10} ms.`);
  console.log(`Linear (at most 1.5 times as much): ${linear ? "yes" : "NO"}`);
  await writeResults("refresh", { commandMs, sizes, msPerCopy, linear });
  process.exitCode = linear ? 0 : 1;
} finally {
  rmSync(scratch, { recursive: true });
}
