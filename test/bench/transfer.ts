// Uploads, paging and large answers beside the peers, and a 500 MB upload's memory.
// Usage: node -C routecord-source test/bench/transfer.ts [upload] [page] [read] [memory] [--no-build]
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { PEERS } from "./harness/peers.ts";
import { buildPackage, startProcess } from "./harness/processes.ts";
import { median, printTable, writeResults } from "./harness/report.ts";
import type { ClientName, TransferClient } from "./transfer/client.ts";
import type { Server } from "./transfer/server.ts";

const CLIENTS = ["routecord", ...PEERS] as const;
const ROWS = [
  { label: "Upload 10 kB", job: "upload", size: 10_000, times: 60 },
  { label: "Upload 25 MB", job: "upload", size: 25_000_000, times: 2 },
  { label: "Page 50 members", job: "page", size: 50, times: 100 },
  { label: "Page 50,500 members", job: "page", size: 50_500, times: 1 },
  { label: "Read 5 kB", job: "read", size: 18, times: 150 },
  { label: "Read 5 MB", job: "read", size: 18_000, times: 3 },
  { label: "Read 5 MB, gzip offered", job: "read", size: 18_000, times: 3, style: "gzip" },
  { label: "Read 5 MB, all ASCII", job: "read", size: 18_000, times: 3, style: "ascii" },
] as const;
const RUNS = 15;
const HUGE_BYTES = 500_000_000;
const MAX_GROWTH_MB = 50;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { "no-build": { type: "boolean" } },
});
const wanted = (part: string) => positionals.length === 0 || positionals.includes(part);
if (!values["no-build"]) buildPackage();
const server = await startProcess<Server>(new URL("transfer/server.ts", import.meta.url));
const baseUrl = await server.call("open");

async function start(name: ClientName) {
  const client = await startProcess<TransferClient>(new URL("transfer/client.ts", import.meta.url));
  await client.call("load", name, baseUrl);
  return client;
}

async function measure(row: (typeof ROWS)[number]) {
  const { label, job, size, times } = row;
  const clients = await Promise.all(CLIENTS.map(start));
  const samples = clients.map((): number[] => []);
  // The clients take turns, and the first round only warms them up.
  for (let run = 0; run <= RUNS; run++) {
    for (const [at, client] of clients.entries()) {
      await server.call("next", "style" in row ? row.style : undefined);
      const ms = await client.call("time", job, size, times);
      if (job === "upload" && (await server.call("next")) < size * times) {
        throw new Error(`${CLIENTS[at]} did not send the whole file`);
      }
      if (run > 0) samples[at]!.push(ms);
    }
  }
  await Promise.all(clients.map((client) => client.stop()));
  const ms = samples.map((sample) => Number(median(sample).toPrecision(3)));
  return {
    label,
    ms: Object.fromEntries(CLIENTS.map((name, at) => [name, ms[at]])),
    met: ms[0] === Math.min(...ms),
  };
}

async function hugeUploadGrowthMb(): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "routecord-"));
  const file = join(folder, "huge.bin");
  const client = await start("routecord");
  try {
    writeFileSync(file, "");
    truncateSync(file, HUGE_BYTES);
    await server.call("next");
    const growth = await client.call("peakGrowth", file);
    if ((await server.call("next")) < HUGE_BYTES) throw new Error("The file was cut short");
    return Math.round(growth);
  } finally {
    await client.stop();
    rmSync(folder, { recursive: true });
  }
}

const rows = [];
for (const row of ROWS) if (wanted(row.job)) rows.push(await measure(row));
const growthMb = wanted("memory") ? await hugeUploadGrowthMb() : undefined;
await server.stop();

printTable(
  ["ms", ...CLIENTS, ""],
  rows.map(({ label, ms, met }) => [label, ...Object.values(ms).map(String), met ? "" : "BEHIND"]),
);
if (growthMb !== undefined)
  console.log(`\nA 500 MB upload from disk adds ${growthMb} MB (target: under ${MAX_GROWTH_MB}).`);
if (rows.some(({ met }) => !met) || (growthMb ?? 0) >= MAX_GROWTH_MB) process.exitCode = 1;
if (positionals.length === 0) await writeResults("transfer", { rows, growthMb });
