// The server refuses connections for 20 s, while each client has 2,000 messages queued.
import { setTimeout as sleep } from "node:timers/promises";
import { labelOf, snowflake, type ClientName } from "../harness/bots.ts";
import { NO_GLOBAL_LIMIT } from "../harness/peers.ts";
import { startProcess } from "../harness/processes.ts";
import { startFakeHost, type Host } from "../harness/remote-fake.ts";
import { printTable } from "../harness/report.ts";
import { checkoutOf } from "../race/heats.ts";
import type { Sender } from "./sender.ts";

const CALLS = 2000;
const LIMIT = { model: "fixed_window", limit: 5, perMs: 1000 };
const [DOWN_AFTER_MS, DOWN_FOR_MS] = [1000, 20_000];
/** A client that loses nothing needs about 70 s. */
const DEADLINE_MS = 95_000;

/** Calls are counted and not timed, so every client runs at once. */
export async function outage(clients: ClientName[], baseline: string | undefined) {
  const entries = [
    // Nine channels stay under the global limit, so that every client queues its calls.
    ...clients.map((client) => ({ client, channels: 9 })),
    // With a channel each, only the global limit holds calls back, and three peers keep none.
    ...clients
      .filter((client) => !NO_GLOBAL_LIMIT.includes(client))
      .map((client) => ({ client, channels: CALLS })),
  ];
  const host = await startFakeHost();
  const rows = await Promise.all(
    entries.map(({ client, channels }) =>
      run(client, channels, host, checkoutOf(client, { baseline })),
    ),
  ).finally(() => host.stop());
  const columns = [
    "channels",
    "lost",
    "doubled",
    "resolved",
    "rejected",
    "hung",
    "rateLimited",
    "ms",
  ] as const;
  printTable(
    [`${CALLS} calls`, ...columns],
    rows.map((row) => [labelOf(row.client), ...columns.map((column) => String(row[column]))]),
  );
  return rows;
}

async function run(client: ClientName, channels: number, host: Host, checkout: string | undefined) {
  const ids = Array.from({ length: channels }, (_, n) => snowflake(n));
  const fake = await host.call("open", { latency: { roundTripMs: 80, jitterMs: 15 } });
  await host.call("invoke", fake, "setLimit", "messages.create", LIMIT);
  const sender = await startProcess<Sender>(new URL("sender.ts", import.meta.url), { checkout });
  await sender.call("load", client, fake);
  const goDown = () => host.call("invoke", fake, "refuseConnections", { forMs: DOWN_FOR_MS });
  const [endings] = await Promise.all([
    sender.call("postAll", ids, CALLS, DEADLINE_MS),
    sleep(DOWN_AFTER_MS).then(goDown),
  ]);
  await sender.stop();

  // What the fake stored is the judge, whatever the client told its caller.
  const stored = await Promise.all(ids.map((id) => host.call("invoke", fake, "messages", id)));
  const contents = (stored.flat() as { content: string }[]).map(({ content }) => content);
  const delivered = new Set(contents).size;
  const { rateLimited } = (await host.call("close", fake)).stats;
  return {
    client,
    channels,
    lost: CALLS - delivered,
    doubled: contents.length - delivered,
    ...endings,
    rateLimited,
  };
}
