// The faults of one seed.
import type { HiddenLimit, Target } from "routecord/testing";
import type { Random } from "./program.ts";

export interface Weather {
  name: WeatherName;
  roundTripMs: number;
  /** Each way. It is 0 on the way out where the order of arrival decides who gets a token. */
  jitterMs: { out: number; back: number };
  /** The share of calls whose first one or two requests get a 503. */
  unlucky?: number;
  badGuild?: { index: number; fault: 500 | "stall"; untilMs: number };
  idle?: { afterMs: number; fate: "reset" | "silent" };
  outage?: { fromMs: number; untilMs: number; fault: 503 | "refused" };
  hidden?: [Target, HiddenLimit][];
}

const outage = (fault: 503 | "refused") => (random: Random, startMs: number) => {
  const fromMs = startMs + random.whole(2000, 30_000);
  const forMs = random.pick([500, 1500, 3000, 8000, 20_000, 20_000, 45_000, 75_000]);
  return { outage: { fromMs, untilMs: fromMs + forMs + random.whole(0, 500), fault } };
};

/** discord.js closes a connection after 4 idle seconds, so it never meets one of these. */
const idle = (fate: "reset" | "silent") => (random: Random) => ({
  idle: { afterMs: random.pick([4500, 6000, 10_000, 20_000]), fate },
});

const WEATHERS = {
  calm: () => ({}),
  "some 503s": (random) => ({ unlucky: random.pick([0.05, 0.1, 0.2, 0.3]) }),
  "a guild of 500s": (random, startMs) => {
    const untilMs = startMs + random.pick([Infinity, Infinity, random.whole(10_000, 50_000)]);
    return { badGuild: { index: random.whole(0, 2), fault: 500, untilMs } };
  },
  "a stalled guild": (random) => ({
    badGuild: { index: random.whole(0, 2), fault: "stall", untilMs: Infinity },
  }),
  "reset connections": idle("reset"),
  "silent connections": idle("silent"),
  "outage of 503s": outage(503),
  "refused connections": outage("refused"),
  "hidden limits": (random) => {
    const limit = (size: number, periods: number[]): HiddenLimit => ({
      limit: size,
      perMs: random.pick(periods),
      scope: random.pick(["user", "shared"]),
      waitInHeader: random.chance(0.7),
    });
    const all: [Target, HiddenLimit][] = [
      ["channels.update", limit(2, [6000, 30_000, 600_000])],
      ["messages.crosspost", limit(1, [20_000, 3_600_000])],
      ["webhooks.execute", limit(6, [10_000, 60_000])],
      ["messages.update", { ...limit(3, [4000, 10_000]), per: "message_id" }],
      ["messages.create", limit(4, [5000, 15_000])],
      ["members.update", limit(2, [5000, 20_000])],
      ["members.get", limit(3, [2000, 8000])],
      ["threads.create", limit(2, [30_000, 300_000])],
    ];
    return { hidden: all.filter(() => random.chance(0.6)), jitterMs: { out: 0, back: 15 } };
  },
} satisfies Record<string, (random: Random, startMs: number) => Partial<Omit<Weather, "name">>>;

export type WeatherName = string;
export const WEATHER_NAMES = Object.keys(WEATHERS);

/** Seeds take the weathers in turn. */
export function weatherNameOf(seed: number): WeatherName {
  return WEATHER_NAMES[seed % WEATHER_NAMES.length];
}

export function createWeather(seed: number, random: Random, startMs: number): Weather {
  const name = weatherNameOf(seed);
  const roundTripMs = random.pick([40, 80, 80, 160]);
  return { name, roundTripMs, jitterMs: { out: 15, back: 15 }, ...WEATHERS[name](random, startMs) };
}
