// Throughput beside @discordjs/proxy: node -C routecord-source test/bench/proxy.ts [--no-build]
import { buildPackage, startProcess } from "./harness/processes.ts";
import { median, printTable, writeResults } from "./harness/report.ts";
import type { Load } from "./proxy/load.ts";
import type { Subject } from "./proxy/subject.ts";

const CONNECTIONS = 64;
const WARM_UP_MS = 2500;
const ROUND_MS = 1500;
const ROUNDS = 3;
/** A large body is mostly copying, which costs both proxies the same. */
const LEAST_RATIO = { GET: 2, POST: 1, "POST of 1 MB": 0.9 };

if (!process.argv.includes("--no-build")) buildPackage();
const load = await startProcess<Load>(new URL("proxy/load.ts", import.meta.url));
const upstream = await load.call("startUpstream");
const proxies = [];
for (const name of ["routecord", "@discordjs/proxy"] as const) {
  const subject = await startProcess<Subject>(new URL("proxy/subject.ts", import.meta.url));
  proxies.push({ name, subject, origin: await subject.call("start", name, upstream) });
}

const rows = [];
for (const job of ["GET", "POST", "POST of 1 MB"] as const) {
  for (const { origin } of proxies) await load.call("run", origin, job, CONNECTIONS, WARM_UP_MS);
  const rounds = proxies.map(() => ({ perSecond: [] as number[], cpu: [] as number[] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, { subject, origin }] of proxies.entries()) {
      const before = await subject.call("cpuMicroseconds");
      const { answers, seconds } = await load.call("run", origin, job, CONNECTIONS, ROUND_MS);
      rounds[at]!.perSecond.push(answers / seconds);
      rounds[at]!.cpu.push(((await subject.call("cpuMicroseconds")) - before) / answers);
    }
  }
  const [ours, peer] = rounds.map(({ perSecond, cpu }) => ({
    perSecond: Math.round(median(perSecond)),
    cpuMicroseconds: Math.round(median(cpu)),
  }));
  rows.push({ job, ours: ours!, peer: peer!, ratio: ours!.perSecond / peer!.perSecond });
}
await Promise.all([load.stop(), ...proxies.map(({ subject }) => subject.stop())]);

printTable(
  ["Requests a second (CPU µs each)", ...proxies.map(({ name }) => name), "Ratio"],
  rows.map(({ job, ours, peer, ratio }) => [
    job,
    ...[ours, peer].map(({ perSecond, cpuMicroseconds }) => `${perSecond} (${cpuMicroseconds})`),
    ratio.toFixed(2),
  ]),
);
await writeResults("proxy", { connections: CONNECTIONS, rows });
if (rows.some(({ job, ratio }) => ratio < LEAST_RATIO[job])) process.exitCode = 1;
