import { createClient, memoryStore } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import index from "../../routes/index.json" with { type: "json" };
import { planProbe } from "../../src/probe/plan.ts";
import { probe } from "../../src/probe/probe.ts";

export const GUILD_ID = "1200000000000000001";
export const STEPS = planProbe(index.filter(({ coverage }) => coverage === "exercised"));

/** Probes a new fake on the routes of `limits`, by path, or on every route without it. */
export async function probeFake({ limits, prepare, ...options } = {}) {
  const fake = await createFakeDiscord({ globalPerSecond: 1000, ...options });
  for (const [path, limit] of Object.entries(limits ?? {})) fake.setLimit(`GET ${path}`, limit);
  const client = createClient({
    token: "probe",
    baseUrl: fake.baseUrl,
    retries: 0,
    store: memoryStore(),
    limits: { globalPerSecond: 1000 },
  });
  try {
    await prepare?.(fake);
    const steps = STEPS.filter(({ path }) => !limits || path in limits);
    const { routes } = await probe(client, { guildId: GUILD_ID, steps });
    const rows = Object.fromEntries(routes.map((row) => [row.route.replace("GET ", ""), row]));
    return { fake, rows };
  } finally {
    await client.close();
    await fake.close();
  }
}

/** Reads as the same bot from elsewhere, so that the probe does not find the bucket full. */
export async function spend(fake, path, calls) {
  const url = fake.baseUrl + path.replace("{guild_id}", GUILD_ID);
  const read = async () => (await fetch(url, { headers: { authorization: "Bot probe" } })).text();
  await Promise.all(Array.from({ length: calls }, read));
}
