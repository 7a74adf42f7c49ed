// The server is down for 20 s, while each client has a backlog of posts.
import { setTimeout as sleep } from "node:timers/promises";
import { labelOf, snowflake, type ClientName } from "../harness/bots.ts";
import { NO_GLOBAL_LIMIT } from "../harness/peers.ts";
import { startProcess } from "../harness/processes.ts";
import { startFakeHost, type Host } from "../harness/remote-fake.ts";
import { printTable } from "../harness/report.ts";
import { checkoutOf } from "../race/heats.ts";
import type { Sender } from "./sender.ts";

interface Backlog {
  name: string;
  route: "messages.create" | "webhooks.execute";
  calls: number;
  places: number;
  /** Of each place's limit of five posts. */
  perMs: number;
  /** A webhook's post has no nonce, so one that meets a 503 cannot be sent again. */
  mayLose: number;
}

const MESSAGES = { route: "messages.create", calls: 2000, perMs: 1000, mayLose: 0 } as const;
const BACKLOGS: Backlog[] = [
  // Nine channels stay under the global limit, so that every client queues its calls.
  { ...MESSAGES, name: "9 channels", places: 9 },
  { ...MESSAGES, name: "2,000 channels", places: 2000 },
  { name: "1 webhook", route: "webhooks.execute", calls: 1000, places: 1, perMs: 250, mayLose: 30 },
];
const [DOWN_AFTER_MS, DOWN_FOR_MS] = [1000, 20_000];
/** A client that loses nothing needs 70 to 130 s. */
const DEADLINE_MS = 180_000;

/** Each as a call to the fake. */
export const OUTAGES = {
  refused: ["refuseConnections", { forMs: DOWN_FOR_MS }],
  503: ["addFault", { kind: "server_error", status: 503, forMs: DOWN_FOR_MS }],
} as const;
type Outage = keyof typeof OUTAGES;

/** Calls are counted and not timed, so every client runs at once. */
export async function outage(kind: Outage, clients: ClientName[], baseline: string | undefined) {
  const entries = BACKLOGS.flatMap((backlog) =>
    clients
      // With a channel each, only the global limit holds calls back, and three peers keep none.
      .filter((client) => backlog.places < backlog.calls || !NO_GLOBAL_LIMIT.includes(client))
      .map((client) => ({ client, backlog })),
  );
  const host = await startFakeHost();
  const rows = await Promise.all(
    entries.map(({ client, backlog }) =>
      run(kind, client, backlog, host, checkoutOf(client, { baseline })),
    ),
  ).finally(() => host.stop());
  const columns = [
    "name",
    "calls",
    "lost",
    "doubled",
    "resolved",
    "rejected",
    "hung",
    "rateLimited",
    "ms",
  ] as const;
  printTable(
    [`Outage: ${kind}`, "posts to", ...columns.slice(1)],
    rows.map((row) => [labelOf(row.client), ...columns.map((column) => String(row[column]))]),
  );
  return rows;
}

async function run(
  kind: Outage,
  client: ClientName,
  backlog: Backlog,
  host: Host,
  checkout: string | undefined,
) {
  const { route, calls, places, perMs } = backlog;
  const ids = Array.from({ length: places }, (_, n) => snowflake(n));
  const fake = await host.call("open", { latency: { roundTripMs: 80, jitterMs: 15 } });
  await host.call("invoke", fake, "setLimit", route, { model: "fixed_window", limit: 5, perMs });
  // At Discord's 30 a minute, a webhook's backlog would take over half an hour.
  await host.call("invoke", fake, "setHiddenLimit", "webhooks.execute", false);
  const sender = await startProcess<Sender>(new URL("sender.ts", import.meta.url), { checkout });
  await sender.call("load", client, fake);
  const [method, fault] = OUTAGES[kind];
  const [endings] = await Promise.all([
    sender.call("postAll", route === "webhooks.execute", ids, calls, DEADLINE_MS),
    sleep(DOWN_AFTER_MS).then(() => host.call("invoke", fake, method, fault)),
  ]);
  await sender.stop();

  // What the fake stored is the judge, whatever the client told its caller.
  const stored = await Promise.all(ids.map((id) => host.call("invoke", fake, "messages", id)));
  const contents = (stored.flat() as { content: string }[]).map(({ content }) => content);
  const delivered = new Set(contents).size;
  const { rateLimited } = (await host.call("close", fake)).stats;
  return {
    client,
    ...backlog,
    lost: calls - delivered,
    doubled: contents.length - delivered,
    ...endings,
    rateLimited,
  };
}
