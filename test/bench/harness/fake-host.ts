// A process that holds fakes, so that their work is not charged to the client being measured.
import { createFakeDiscord, type FakeDiscord, type FakeOptions } from "routecord/testing";
import { createBot, snowflake } from "./bots.ts";
import type { Certificate } from "./certificate.ts";
import { startEdge } from "./edge.ts";
import { serve } from "./serve.ts";

const fakes = new Map<string, FakeDiscord>();
/** By the base URL of the fake behind each. */
const edges = new Map<string, { close(): void }>();

const host = {
  /** Discord is not cold, so the fake's code is compiled before anything is timed. */
  async warmUp() {
    const fake = await createFakeDiscord({ globalPerSecond: 1000, latency: { roundTripMs: 0 } });
    const bot = await createBot("undici", fake);
    for (let n = 0; n < 300; n++) {
      const id = snowflake(n >> 3);
      await Promise.allSettled([bot.post(id, { content: "hi" }), bot.getChannel(id)]);
    }
    await fake.close();
  },

  /** Returns the base URL, which names the fake from then on. */
  async open(options: FakeOptions) {
    const fake = await createFakeDiscord(options);
    fakes.set(fake.baseUrl, fake);
    return fake.baseUrl;
  },

  /** Returns the base URL of a TLS edge in front of the fake. */
  async addEdge(baseUrl: string, certificate: Certificate, tripMs: number) {
    const edge = await startEdge(baseUrl, certificate, tripMs);
    edges.set(baseUrl, edge);
    return edge.baseUrl;
  },

  /** Calls any method of the fake whose arguments are plain data. */
  invoke(baseUrl: string, method: keyof FakeDiscord, ...args: unknown[]) {
    const value: unknown = Reflect.apply(fakes.get(baseUrl)![method] as () => void, null, args);
    return typeof value === "function" ? undefined : value;
  },

  /** Answers every call to a route in the same way. */
  answer(baseUrl: string, name: "messages.create", body: unknown, init: ResponseInit) {
    fakes.get(baseUrl)!.on(name, () => Response.json(body, init));
  },

  async close(baseUrl: string) {
    const fake = fakes.get(baseUrl)!;
    fakes.delete(baseUrl);
    edges.get(baseUrl)?.close();
    edges.delete(baseUrl);
    await fake.close();
    return { calls: fake.calls, stats: fake.stats };
  },
};

export type FakeHost = typeof host;
serve(host);
