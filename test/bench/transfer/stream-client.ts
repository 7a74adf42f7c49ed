// Posts a backlog of streams to one channel, in a process of its own.
import { createReadStream } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "routecord";
import { snowflake } from "../harness/bots.ts";
import { loopbackOrigin, TOKEN } from "../harness/peers.ts";
import { serve } from "../harness/serve.ts";

/** Twice, since buffers are freed a collection after their owners. */
function heldMb(): number {
  gc!();
  gc!();
  return process.memoryUsage().arrayBuffers / 1e6;
}

const functions = {
  /** `heldMb` is read after `holdMs`, while the server still keeps the first upload waiting. */
  async post(baseUrl: string, file: string, count: number, holdMs: number) {
    loopbackOrigin(baseUrl);
    const { messages } = createClient({ token: TOKEN, baseUrl, limits: { globalPerSecond: 1e6 } });
    const before = { heldMb: heldMb(), rss: process.memoryUsage.rss() };
    const startMs = performance.now();
    const posts = Array.from({ length: count }, () =>
      messages.create(snowflake(0), { files: [{ name: "a.bin", data: createReadStream(file) }] }),
    );
    const waitingMb = holdMs ? await sleep(holdMs).then(heldMb) : before.heldMb;
    await Promise.all(posts);
    return {
      ms: performance.now() - startMs,
      heldMb: waitingMb - before.heldMb,
      peakMb: (process.resourceUsage().maxRSS * 1024 - before.rss) / 1e6,
    };
  },
};

export type StreamClient = typeof functions;
serve(functions);
