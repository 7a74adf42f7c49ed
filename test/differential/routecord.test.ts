import { expect, test } from "vitest";
import { judgeSeeds } from "./judge-seeds.ts";
import { WEATHER_NAMES } from "./weather.ts";

// Each weather twice. test/bench/differential.ts runs thousands, and replays one with --seed.
const seeds = Array.from({ length: 2 * WEATHER_NAMES.length }, (_, n) => n + 1);

test.each(["attached", "typed"] as const)(
  "%s, routecord finishes in time every call that discord.js finishes",
  async (client) => {
    const results = await judgeSeeds({ seeds, clients: [client] });
    const faults = results.flatMap(({ seed, findings }) =>
      findings.filter(({ excuse }) => !excuse).map((fault) => ({ seed, ...fault })),
    );
    expect(results).toHaveLength(seeds.length);
    expect(faults).toEqual([]);
  },
  120_000,
);
