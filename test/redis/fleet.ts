import { readFileSync } from "node:fs";
import { Redis } from "ioredis";
import { createClient } from "routecord";
import { redisStore } from "routecord/redis";
import { createFakeDiscord } from "routecord/testing";
import { onTestFinished } from "vitest";
import { startRedis } from "./redis-server.ts";

export const TOKEN = "secret.bot.token";

export const times = (count, make) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
/** Longer than any process goes without reading the shared pauses. */
export const othersCatchUp = () => sleep(600);

/** The Redis user that the manual sets up. */
export function manualRights() {
  const manual = readFileSync(new URL("../../docs/scaling-out.md", import.meta.url), "utf8");
  const [user, ...rules] = /^ACL SETUSER (.*)$/m.exec(manual)[1].split(" ");
  return { user, rules, clusterRules: manual.match(/\+cluster\|\w+/g) };
}

/** Each client has a store of its own, and so shares nothing but Redis, as a process would. */
export async function fleet(fakeOptions = {}, ...redisSettings) {
  const redis = await startRedis(...redisSettings);
  const fake = await createFakeDiscord({
    latency: { roundTripMs: 20, jitterMs: 3 },
    ...fakeOptions,
  });
  onTestFinished(() => redis.stop());
  onTestFinished(() => fake.close());
  const notices = [];
  const join = (options = {}) => {
    const client = createClient({
      token: TOKEN,
      baseUrl: fake.baseUrl,
      store: redisStore({ url: redis.url }),
      // These tests count requests, and many repeat one read.
      merge: false,
      onEvent: (event) => event.type === "notice" && notices.push(event.notice.type),
      ...options,
    });
    onTestFinished(() => client.close());
    return client;
  };
  const connect = () => {
    const connection = new Redis(redis.url);
    onTestFinished(() => connection.disconnect());
    return connection;
  };
  return { redis, fake, join, connect, notices };
}
