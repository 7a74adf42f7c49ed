// Memory and time for backlogs of uploads from streams.
// Usage: node -C routecord-source test/bench/streams.ts [--baseline CHECKOUT] [--no-build]
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { buildPackage, startProcess } from "./harness/processes.ts";
import { printTable } from "./harness/report.ts";
import type { StreamClient } from "./transfer/stream-client.ts";

const ROWS = [
  { label: "60 of 10 MB, the first kept waiting", count: 60, size: 10e6, holdMs: 2000 },
  { label: "60 of 10 MB", count: 60, size: 10e6, holdMs: 0 },
  { label: "500 of 10 kB", count: 500, size: 10e3, holdMs: 0 },
];
/** For the client to read its memory before the first answer. */
const MARGIN_MS = 1000;

const { values } = parseArgs({
  options: { baseline: { type: "string" }, "no-build": { type: "boolean" } },
});
if (!values["no-build"]) buildPackage();

let received = 0;
let firstDelayMs = 0;
const server = createServer((request, response) => {
  const delayMs = firstDelayMs;
  firstDelayMs = 0;
  const answer = (): unknown => response.setHeader("content-type", "application/json").end("{}");
  request.on("data", (chunk: Buffer) => (received += chunk.length));
  request.on("end", () => (delayMs ? setTimeout(answer, delayMs) : answer()));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/v10`;
const folder = mkdtempSync(join(tmpdir(), "routecord-"));
const file = join(folder, "upload.bin");

const table = [];
try {
  for (const { label, count, size, holdMs } of ROWS) {
    writeFileSync(file, randomBytes(size));
    for (const checkout of new Set([undefined, values.baseline])) {
      const script = new URL("transfer/stream-client.ts", import.meta.url);
      const client = await startProcess<StreamClient>(script, { checkout });
      [received, firstDelayMs] = [0, holdMs && holdMs + MARGIN_MS];
      const { ms, heldMb, peakMb } = await client.call("post", baseUrl, file, count, holdMs);
      await client.stop();
      if (received < count * size) throw new Error("A file was cut short");
      const figures = holdMs ? [heldMb, peakMb, undefined] : [undefined, peakMb, ms];
      const cells = figures.map((figure) => figure?.toFixed(0) ?? "");
      table.push([label, checkout ? "baseline" : "routecord", ...cells]);
    }
  }
} finally {
  server.close();
  rmSync(folder, { recursive: true });
}
printTable(["Streams to one channel", "", "MB held", "Peak growth, MB", "ms"], table);
