import { spawn } from "node:child_process";
import { once } from "node:events";
import { labelOf, type ClientName } from "../harness/bots.ts";
import { compile } from "../harness/processes.ts";
import { startFakeHost, type Host } from "../harness/remote-fake.ts";
import { median, printTable } from "../harness/report.ts";
import { overBounds, verdict, type Bound } from "./bounds.ts";
import { checkoutOf, startRacer, type Plan } from "./heats.ts";
import type { Call } from "./racer.ts";

interface Cost {
  label: string;
  /** How many measurements make a median, given the runs asked for. */
  samples(runs: number): number;
  bounds: Bound[];
  /** Bare undici is measured too. It has no queue. */
  undici?: true;
  /** Clients that cannot be measured. */
  without?: ClientName[];
  measure(client: ClientName, host: Host, checkout?: string): Promise<number>;
}

const UNLIMITED = { limits: false, record: false, store: false };

/** Carbon rejects a call when 1,000 wait. */
const SHORT_QUEUE: ClientName[] = ["carbon"];

/** Under every client's longest wait, so that none gives up. */
const FREEZE_SECONDS = 25;

async function cpu(call: Call, client: ClientName, host: Host, checkout?: string): Promise<number> {
  const baseUrl = await host.call("open", UNLIMITED);
  const racer = await startRacer({ checkout });
  await racer.call("load", client, { baseUrl, globalPerSecond: 1_000_000 });
  const microseconds = await racer.call("cpuMicrosecondsPerCall", call);
  await racer.stop();
  await host.call("close", baseUrl);
  return microseconds;
}

async function heap(
  distinct: boolean,
  client: ClientName,
  host: Host,
  checkout?: string,
): Promise<number> {
  const baseUrl = await host.call("open", UNLIMITED);
  if (distinct) {
    // Three of the peers queue calls to different channels only under a global 429.
    const headers = {
      "retry-after": String(FREEZE_SECONDS),
      "x-ratelimit-global": "true",
      "x-ratelimit-scope": "global",
    };
    const body = { message: "Limited", retry_after: FREEZE_SECONDS, global: true };
    await host.call("answer", baseUrl, "messages.create", body, { status: 429, headers });
  } else {
    await host.call("invoke", baseUrl, "addFault", { kind: "stall" });
  }
  const racer = await startRacer({ checkout });
  await racer.call("load", client, { baseUrl });
  const bytes = await racer.call("heapBytesPerCall", distinct);
  await racer.stop();
  const { stats } = await host.call("close", baseUrl);
  // A client that sent its calls was not holding them in a queue.
  return stats.requests > 100 ? NaN : bytes;
}

async function start(client: ClientName, host: Host, checkout?: string): Promise<number> {
  const baseUrl = await host.call("open", UNLIMITED);
  const program = await compile(new URL("first-answer.ts", import.meta.url), checkout);
  const startMs = performance.now();
  const child = spawn(process.execPath, [program, client, baseUrl], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  let ms: number | undefined;
  child.stdout.once("data", () => (ms = performance.now() - startMs));
  await once(child, "close");
  await host.call("close", baseUrl);
  if (ms === undefined) throw new Error(`${client} got no first answer`);
  return ms;
}

const cpuCost = (call: Call): Cost => ({
  label: `CPU per ${call}, µs`,
  samples: (runs) => runs,
  bounds: [
    { client: "routecord", atMost: 1, times: "undici" },
    { client: "routecord", atMost: 1.05, times: "baseline" },
    { client: "attached", atMost: 1, times: "discord.js" },
  ],
  undici: true,
  measure: (...args) => cpu(call, ...args),
});

const MEASURES = {
  cpu: cpuCost("post"),
  "cpu-read": cpuCost("read"),
  heap: {
    label: "Heap per queued call, one channel, bytes",
    samples: () => 1,
    without: SHORT_QUEUE,
    bounds: [
      { client: "routecord", atMost: 1300 },
      { client: "attached", atMost: 3000 },
    ],
    measure: (...args) => heap(false, ...args),
  },
  "heap-distinct": {
    label: "Heap per queued call, a channel each, bytes",
    samples: () => 1,
    without: SHORT_QUEUE,
    bounds: [{ client: "routecord", atMost: 1600 }],
    measure: (...args) => heap(true, ...args),
  },
  start: {
    label: "Process start to first answer, ms",
    samples: (runs) => runs * 3,
    bounds: [{ client: "routecord", atMost: 1.1, times: "baseline" }],
    undici: true,
    measure: start,
  },
} satisfies Record<string, Cost>;

export type CostName = keyof typeof MEASURES;
export const COSTS = Object.keys(MEASURES) as CostName[];

/** One process at a time, with the clients taking turns so that drift touches them all alike. */
export async function costs(names: CostName[], plan: Plan) {
  const host = await startFakeHost();
  const rows = [];
  try {
    for (const name of names) rows.push(await measure(name, plan, host));
  } finally {
    await host.stop();
  }
  const columns = [...plan.clients, "undici" as const];
  printTable(
    ["", ...columns.map(labelOf), ""],
    rows.map(({ label, figures, missed }) => [
      label,
      ...columns.map((client) => String(figures[client] ?? "").replace("NaN", "not queued")),
      verdict(missed),
    ]),
  );
  return { runs: plan.runs, rows };
}

async function measure(name: CostName, plan: Plan, host: Host) {
  const cost: Cost = MEASURES[name];
  const clients = plan.clients.filter((client) => !cost.without?.includes(client));
  const entrants = cost.undici ? [...clients, "undici" as const] : clients;
  const samples = new Map(entrants.map((client) => [client, [] as number[]]));
  for (let left = cost.samples(plan.runs); left > 0; left--) {
    process.stderr.write(".");
    for (const [client, values] of samples) {
      values.push(await cost.measure(client, host, checkoutOf(client, plan)));
    }
  }
  const figures = Object.fromEntries(
    [...samples].map(([client, values]) => [client, Math.round(median(values))]),
  );
  return { cost: name, label: cost.label, figures, missed: overBounds(figures, cost.bounds) };
}
