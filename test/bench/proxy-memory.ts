// The proxy's memory over a long run: node -C routecord-source test/bench/proxy-memory.ts [--minutes N] [--no-build]
// Every id, token and unindexed path is new, so whatever is kept for each would show.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Pool } from "undici";
import { snowflake } from "./harness/bots.ts";
import { buildPackage, startProcess } from "./harness/processes.ts";
import { startFakeHost } from "./harness/remote-fake.ts";
import { median, printTable, writeResults } from "./harness/report.ts";
import type { Subject } from "./proxy/subject.ts";

const PER_SECOND = 200;
const TICK_MS = 50;
const SAMPLE_MS = 20_000;
/** By then the limiter's bounded tables are full, and its first buckets have expired. */
const SETTLED_SECONDS = 120;
const MAX_GROWTH = 1.1;
const UPLOAD = JSON.stringify({ content: "hi", padding: "u".repeat(300_000) });

const { values } = parseArgs({
  options: { minutes: { type: "string", default: "10" }, "no-build": { type: "boolean" } },
});
if (!values["no-build"]) buildPackage();
const host = await startFakeHost();
const baseUrl = await host.call("open", {
  record: false,
  store: false,
  globalPerSecond: 10_000,
  latency: { roundTripMs: 40, jitterMs: 10 },
});
await host.call("invoke", baseUrl, "addFault", { kind: "reset", rate: 0.005 });
await host.call("invoke", baseUrl, "addFault", { kind: "server_error", rate: 0.005 });
const subject = await startProcess<Subject>(new URL("proxy/subject.ts", import.meta.url));
const pool = new Pool(await subject.call("start", "routecord", baseUrl));

function requestNumber(n: number) {
  const id = snowflake(n);
  const post = { method: "POST", body: n % 200 === 0 ? UPLOAD : '{"content":"hi"}' };
  const bot = { authorization: `Bot bot-${n % 3}` };
  const kinds = [
    { ...post, path: `/channels/${id}/messages`, auth: bot },
    { method: "GET", path: `/channels/${id}/messages/${id}`, auth: bot },
    { method: "GET", path: "/users/@me", auth: { authorization: `Bearer user-${n}` } },
    { ...post, path: `/webhooks/${id}/${btoa(`interaction:${id}:secret`)}` },
    { method: "PUT", path: `/guilds/${id}/members/${id}/roles/${id}`, auth: bot },
    { method: "GET", path: `/novelties/word-${n}`, auth: bot },
    // One busy channel, whose callers mostly hang up while they wait.
    { ...post, path: `/channels/${snowflake(0)}/messages`, auth: bot, patienceMs: 300 },
  ];
  return kinds[n % kinds.length]!;
}

const endings: Record<string, number> = {};
async function send(n: number) {
  const { path, auth, patienceMs = 30_000, ...rest } = requestNumber(n);
  const headers = { ...auth, "content-type": "application/json" };
  const signal = AbortSignal.timeout(patienceMs);
  const ending = await pool.request({ ...rest, path: `/api/v10${path}`, headers, signal }).then(
    ({ statusCode, body }) => body.dump().then(() => statusCode, String),
    (error: Error) => (signal.aborted && patienceMs < 1000 ? "hung up" : error.name),
  );
  endings[ending] = (endings[ending] ?? 0) + 1;
}

const megabytes = (bytes: number) => Number((bytes / 2 ** 20).toFixed(1));
const samples = [];
const startedAtMs = performance.now();
const elapsedMs = () => performance.now() - startedAtMs;
let sent = 0;
while (elapsedMs() < Number(values.minutes) * 60_000) {
  const untilMs = (samples.length + 1) * SAMPLE_MS;
  while (elapsedMs() < untilMs) {
    while (sent < (elapsedMs() / 1000) * PER_SECOND) void send(sent++);
    await sleep(TICK_MS);
  }
  const metrics = await (await pool.request({ method: "GET", path: "/metrics" })).body.text();
  const { heapUsed, arrayBuffers, rss } = await subject.call("memory");
  samples.push({
    seconds: Math.round(elapsedMs() / 1000),
    requests: sent,
    heapMb: megabytes(heapUsed),
    buffersMb: megabytes(arrayBuffers),
    residentMb: megabytes(rss),
    series: metrics.match(/^routecord_/gm)?.length ?? 0,
  });
  console.log(samples.at(-1));
}
await pool.close();
const { stats } = await host.call("close", baseUrl);
await Promise.all([host.stop(), subject.stop()]);

const settled = samples.filter(({ seconds }) => seconds >= SETTLED_SECONDS);
const third = Math.ceil(settled.length / 3);
const rows = (["heapMb", "residentMb"] as const).map((measure) => {
  const sizes = settled.map((sample) => sample[measure]);
  return { measure, early: median(sizes.slice(0, third)), late: median(sizes.slice(-third)) };
});
printTable(
  ["Median", "First third", "Last third"],
  rows.map(({ measure, early, late }) => [measure, early.toFixed(1), late.toFixed(1)]),
);
console.log(endings, stats);
await writeResults("proxy-memory", { perSecond: PER_SECOND, endings, stats, rows, samples });
if (!rows.every(({ early, late }) => late <= early * MAX_GROWTH)) process.exitCode = 1;
