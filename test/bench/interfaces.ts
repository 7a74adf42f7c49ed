// Each way of making a call beside the peers, on small and large jobs; and the fake itself.
import { PEERS } from "./harness/peers.ts";
import { buildPackage, startProcess } from "./harness/processes.ts";
import { startFakeHost } from "./harness/remote-fake.ts";
import { median, printTable, writeResults } from "./harness/report.ts";
import type { InterfaceClient, Way } from "./interfaces/client.ts";

const WAYS: Way[] = ["typed call", "request", "with onEvent", "fetch transport", ...PEERS];
const JOBS = [
  { label: "1 edit at a time", calls: 1, embeds: 0, repeats: 1000 },
  { label: "100 edits at once", calls: 100, embeds: 0, repeats: 30 },
  { label: "100 edits of 10 embeds", calls: 100, embeds: 10, repeats: 10 },
  { label: "10,000 edits at once", calls: 10_000, embeds: 0, repeats: 1 },
];
const RUNS = 3;
const script = new URL("interfaces/client.ts", import.meta.url);

buildPackage();
const host = await startFakeHost();
const baseUrl = await host.call("open", { limits: false, record: false, store: false });
const clients = await Promise.all(WAYS.map(() => startProcess<InterfaceClient>(script)));
for (const [at, client] of clients.entries()) {
  await client.call("load", WAYS[at]!, baseUrl);
  await client.call("time", 100, 0, 100);
}

const rows = [];
for (const { label, calls, embeds, repeats } of JOBS) {
  const samples = clients.map((): number[] => []);
  for (let run = 0; run < RUNS; run++) {
    for (const [at, client] of clients.entries())
      samples[at]!.push(await client.call("time", calls, embeds, repeats));
  }
  rows.push({
    label,
    microseconds: Object.fromEntries(
      WAYS.map((way, at) => [way, Math.round(median(samples[at]!))]),
    ),
  });
}
const fake: Record<number, number> = {};
for (const stored of [100, 100, 100_000])
  fake[stored] = Math.round(await clients[0]!.call("timeFake", stored));
await Promise.all([host, ...clients].map((process) => process.stop()));

printTable(
  ["CPU µs a call", ...WAYS],
  rows.map(({ label, microseconds }) => [label, ...Object.values(microseconds).map(String)]),
);
console.log("µs for a post and a page on the fake, by messages stored:", fake);
await writeResults("interfaces", { rows, fake });
