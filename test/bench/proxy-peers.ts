// discord.js, oceanic and seyfert at once on one token, with and without the proxy:
// node -C routecord-source test/bench/proxy-peers.ts
import { createFakeDiscord } from "../../src/testing/index.ts";
import { startProxy } from "../../src/proxy/proxy.ts";
import { startProcess } from "./harness/processes.ts";
import { printTable, writeResults } from "./harness/report.ts";
import type { Clients } from "./proxy/clients.ts";

const UPLOADS = 3;

async function race(isProxied: boolean) {
  const fake = await createFakeDiscord({ latency: { roundTripMs: 80, jitterMs: 15 } });
  const proxy = isProxied ? await startProxy({ port: 0, upstream: fake.origin }) : undefined;
  const baseUrl = `${(proxy ?? fake).origin}/api/v10`;
  const clients = await startProcess<Clients>(new URL("proxy/clients.ts", import.meta.url));
  const { calls, failed, elapsedMs, file } = await clients.call("run", baseUrl);
  await clients.stop();
  await proxy?.close(AbortSignal.abort());
  await fake.close();

  const applied = fake.calls.filter((call) => call.applied);
  const distinct = new Set(applied.map(({ url, body }) => `${url} ${Object(body).content}`));
  const uploads = applied.flatMap(({ files }) => files).filter(({ bytes }) => file.equals(bytes));
  return {
    path: isProxied ? "through the proxy" : "direct",
    calls,
    failed,
    delivered: distinct.size,
    doubled: applied.length - distinct.size,
    wholeUploads: uploads.length,
    rateLimited: fake.stats.rateLimited,
    elapsedMs,
  };
}

const proxied = await race(true);
const rows = [proxied, await race(false)];
printTable(
  ["", "Calls", "Failed", "Delivered", "Doubled", "Whole uploads", "429s upstream", "ms"],
  rows.map((row) => Object.values(row).map(String)),
);
await writeResults("proxy-peers", { rows });
const { calls, failed, delivered, doubled, wholeUploads, rateLimited } = proxied;
const isClean = delivered === calls && wholeUploads === UPLOADS;
if (!isClean || failed + doubled + rateLimited > 0) process.exitCode = 1;
