import { createClient, memoryStore } from "routecord";
import { onTestFinished } from "vitest";
import { startFake } from "./wire.ts";

/** A fake with no rate limits, on a clock that the test moves, and a client for it. */
export async function startBot(options = {}) {
  const started = await startFake({ limits: false, ...options });
  const bot = createClient({
    token: "a",
    baseUrl: started.fake.baseUrl,
    store: memoryStore(),
    limits: { globalPerSecond: 1e6 },
  });
  onTestFinished(() => bot.close());
  return { ...started, bot };
}

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}
