import { createClient, memoryStore } from "routecord";
import { redisStore } from "routecord/redis";
import { createFakeDiscord } from "routecord/testing";
import { onTestFinished } from "vitest";
import { hasRedis, startRedis } from "../redis/redis-server.ts";

export const times = (count, make) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** Redis is left out where it is not installed. */
export const STORES = hasRedis ? ["memory", "redis"] : ["memory"];

/** A client with a limiter of its own, on a fake of its own. */
export async function onFake(fakeOptions = {}, options = {}, kind = "memory") {
  const fake = await createFakeDiscord(fakeOptions);
  const redis = kind === "redis" ? await startRedis() : undefined;
  const store = redis ? redisStore({ url: redis.url }) : memoryStore();
  const discord = createClient({ token: "t", baseUrl: fake.baseUrl, store, ...options });
  onTestFinished(async () => {
    await discord.close();
    await fake.close();
    await redis?.stop();
  });
  return { fake, discord };
}
