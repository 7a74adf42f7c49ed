// CPU time of a Worker against the size of its backlog. It should grow no faster.
//   npm install --prefix test/runtimes && node -C routecord-source test/bench/workers.ts [--baseline DIR]
// It reads workerd's CPU time from /proc, and so runs on Linux only.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { bundleForWorkers } from "../runtimes/bundle.ts";
import { startWorkerd } from "../runtimes/workerd.ts";
import { buildPackage, root } from "./harness/processes.ts";
import { startFakeHost } from "./harness/remote-fake.ts";
import { printTable, writeResults } from "./harness/report.ts";

const BACKLOGS = [100, 200, 400, 800];
const SHAPES = { "one channel": 1, "a channel each": Infinity };
/** In the largest backlog a call may cost this many times what it does in the smallest. */
const MOST_GROWTH = 1.25;
/** Calls to one channel go one at a time, so this keeps both shapes near 50 a second. */
const LATENCY = { roundTripMs: 16 };
const LIMIT = { model: "fixed_window", limit: 50, perMs: 1000 };

const workerFor = (baseUrl: string, channels: number) => `
  import { createClient } from "routecord";
  const { messages } = createClient({ token: "t", baseUrl: "${baseUrl}" });
  const post = (_, n) => messages.create(String(1 + (n % ${channels})), { content: "hi" });
  export default {
    async fetch(request) {
      const length = Number(new URL(request.url).pathname.slice(1));
      return Response.json((await Promise.all(Array.from({ length }, post))).length);
    },
  };`;

/** Of the main thread, where the Worker's code and its I/O run. */
const cpuMsOf = (pid: number) => parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8")) / 1e6;

async function measure(checkout: string, channels: number, backlog: number): Promise<number> {
  const baseUrl = await host.call("open", { latency: LATENCY });
  await host.call("invoke", baseUrl, "setLimit", "messages.create", LIMIT);
  const directory = mkdtempSync(join(tmpdir(), "routecord-bench-"));
  await bundleForWorkers({
    stdin: { contents: workerFor(baseUrl, channels), resolveDir: checkout },
    outfile: join(directory, "worker.js"),
    // Or the checkout's paths would lead to its source, and to the transport for Node.
    tsconfigRaw: {},
  });
  const worker = await startWorkerd(directory, baseUrl, "2026-12-01");
  try {
    // The first calls pay for compiling, which would hide growth.
    await worker.get("/50");
    const beforeMs = cpuMsOf(worker.pid);
    await worker.get(`/${backlog}`);
    return Math.round(cpuMsOf(worker.pid) - beforeMs);
  } finally {
    await worker.stop();
    await host.call("close", baseUrl);
    rmSync(directory, { recursive: true });
  }
}

const { baseline } = parseArgs({ options: { baseline: { type: "string" } } }).values;
const checkouts = { routecord: root, ...(baseline && { baseline: resolve(baseline) }) };

buildPackage();
const host = await startFakeHost();
// CPU time is counted for each process, so the rows run side by side.
const rows = await Promise.all(
  Object.entries(checkouts).flatMap(([client, checkout]) =>
    Object.entries(SHAPES).map(async ([shape, channels]) => {
      const cpuMs = [];
      for (const backlog of BACKLOGS) cpuMs.push(await measure(checkout, channels, backlog));
      const growth = cpuMs.at(-1)! / BACKLOGS.at(-1)! / (cpuMs[0]! / BACKLOGS[0]!);
      return {
        client,
        shape,
        cpuMs,
        growth,
        missed: client === "routecord" && growth > MOST_GROWTH,
      };
    }),
  ),
).finally(() => host.stop());

printTable(
  ["CPU, ms", ...BACKLOGS.map((backlog) => `${backlog} posts`), "growth for each call", ""],
  rows.map(({ client, shape, cpuMs, growth, missed }) => [
    `${client}, ${shape}`,
    ...cpuMs.map(String),
    growth.toFixed(2),
    missed ? "MISSED" : "",
  ]),
);
await writeResults("workers", { backlogs: BACKLOGS, rows });
if (rows.some(({ missed }) => missed)) process.exitCode = 1;
