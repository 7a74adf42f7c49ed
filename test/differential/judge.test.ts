import { beforeAll, expect, test } from "vitest";
import { judgeSeeds, type Result } from "./judge-seeds.ts";
import { WEATHER_NAMES } from "./weather.ts";

const seeds = Array.from({ length: WEATHER_NAMES.length }, (_, n) => n + 1);
let results: Result[];

beforeAll(async () => {
  results = await judgeSeeds({
    seeds,
    clients: ["discord.js", "no-retries", "slow", "disorderly"],
  });
});

const resultsOf = (name: string) => results.filter(({ client }) => client === name);
const faultsOf = (name: string) =>
  resultsOf(name).flatMap(({ findings }) => findings.map(({ kind }) => kind));

test("discord.js is no worse than itself, in any weather", () => {
  expect(faultsOf("discord.js")).toEqual([]);
  for (const { finished, compared } of resultsOf("discord.js")) {
    expect(finished).toBeGreaterThan(20);
    expect(compared).toBeGreaterThan(5);
  }
});

test.each([
  ["never retries", "no-retries", "lost"],
  ["takes 3.6 s more over each call", "slow", "late"],
  ["lets a write overtake another", "disorderly", "differs"],
])("a client that %s is found out", (_, client, fault) => {
  expect(faultsOf(client)).toContain(fault);
});
