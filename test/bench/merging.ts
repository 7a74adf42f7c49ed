// What a merged call costs in a small backlog and in a large one, through the typed client.
// Usage: node -C routecord-source test/bench/merging.ts
import assert from "node:assert/strict";
import { createClient } from "../../src/index.ts";
import { median, printTable } from "./harness/report.ts";

const SIZES = [100, 100_000];
const CALLS = {
  "edits of one message": ({ messages }, n) => messages.update("1", "2", { content: String(n) }),
  "identical reads": ({ guilds }) => guilds.get("1"),
};
/** One call for each millisecond, so that a limit holds the others back. */
const headers = {
  "content-type": "application/json",
  "x-ratelimit-bucket": "edits",
  "x-ratelimit-limit": "1",
  "x-ratelimit-remaining": "0",
  "x-ratelimit-reset-after": "0.001",
};

/** Makes 100,000 calls in backlogs of one size. */
async function cpuMicrosecondsPerCall(call, size) {
  let requests = 0;
  await using discord = createClient({
    token: "a",
    baseUrl: "http://127.0.0.1:1",
    limits: { globalPerSecond: 1e6 },
    fetch: async () => new Response(JSON.stringify({ id: String(++requests) }), { headers }),
  });
  const backlogs = SIZES.at(-1) / size;
  const before = process.cpuUsage();
  for (let backlog = 0; backlog < backlogs; backlog++)
    await Promise.all(Array.from({ length: size }, (_, n) => call(discord, n)));
  const { user, system } = process.cpuUsage(before);
  assert(requests <= 2 * backlogs, `${requests} requests for ${backlogs} backlogs`);
  return (user + system) / (size * backlogs);
}

const rows = [];
for (const [name, call] of Object.entries(CALLS)) {
  const runs = SIZES.map(() => []);
  for (let run = 0; run < 3; run++)
    for (const [at, size] of SIZES.entries())
      runs[at].push(await cpuMicrosecondsPerCall(call, size));
  rows.push([name, ...runs.map((figures) => median(figures).toFixed(1))]);
}
printTable(["CPU per call, µs", ...SIZES.map((size) => `${size} waiting`)], rows);
