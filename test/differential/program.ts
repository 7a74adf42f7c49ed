// What a bot does in one seed, and the luck of each of its calls.
import { createRandom } from "../limiter/simulation/random.ts";
import type { RouteName } from "./routes.ts";
import { SCRIPTS, useEveryRoute } from "./scripts.ts";
import { createWeather, type Weather } from "./weather.ts";

export type Random = ReturnType<typeof createRandom>;

/** A value of the path: given, the id that an earlier call returned, or from the interaction. */
export type Arg = string | Call | { interaction: "id" | "token" | "applicationId" };

export interface Call {
  id: number;
  route: RouteName;
  args: Arg[];
  body?: Record<string, unknown> | undefined;
  /** The guild whose faults it meets. */
  guild?: Guild | undefined;
  /** It is made only if this call succeeded. */
  needs?: Call | undefined;
  /** Identical calls have one luck, since a client may send one request for them all. */
  luck: Luck;
}

export interface Luck {
  /** Its first requests get a 503. `applied`: after they took effect. */
  failures: { applied: boolean }[];
  /** Of the network's delays. */
  seed: number;
}

/** Calls that are made in one turn. */
export interface Step {
  calls: Call[];
  afterMs?: number;
  /** The script goes on without waiting for them. */
  unawaited?: boolean;
}

/** One event handler of the bot. */
export interface Script {
  name: string;
  atMs: number;
  /** Where the answers to its interaction go, if it has one. */
  channel: string;
  steps: Step[];
}

export interface Guild {
  id: string;
  channels: string[];
  roles: string[];
  webhook: [id: string, token: string];
  /** These fill as scripts ask for them. */
  members: string[];
  messages: { id: string; channel: string }[];
}

export interface Program {
  seed: number;
  weather: Weather;
  guilds: Guild[];
  scripts: Script[];
  calls: Call[];
}

/** What a script is written with. */
export interface Writer {
  random: Random;
  guilds: Guild[];
  call: (guild: Guild | undefined, route: RouteName, args: Arg[], body?: Call["body"]) => Call;
  /** A text that no other call has, so that a request shows which call it is for. */
  text: (prefix: string) => string;
  member: (guild: Guild) => string;
  message: (guild: Guild, channel: string) => string;
}

/** Half an hour before the runs begin, so that no message is new or old to Discord. */
const FIRST_ID = BigInt(Date.UTC(2026, 11, 31, 23, 30) - Date.UTC(2015, 0, 1)) << 22n;

/**
 * Most bots have long been running, and have learnt each route's bucket. Until discord.js has, its
 * queues race each other for a bucket's room.
 */
export const isColdStart = (seed: number) => seed % 4 === 0;
const WARM_UP_MS = 10_000;

export function createProgram(seed: number): Program {
  const random = createRandom(seed);
  const startMs = isColdStart(seed) ? 0 : WARM_UP_MS;
  const weather = createWeather(seed, random, startMs);
  let made = 0;
  const id = () => String(FIRST_ID + BigInt(++made));
  const createGuild = (): Guild => {
    const [channels, roles] = [random.times(2, 3, id), random.times(3, 3, id)];
    return { id: id(), channels, roles, webhook: [id(), `hook${made}`], members: [], messages: [] };
  };
  const guilds = random.times(3, 8, createGuild);

  const calls: Call[] = [];
  const lucks = new Map<string, Luck>();
  const drawLuck = (): Luck => ({
    failures: random.chance(weather.unlucky ?? 0)
      ? random.times(1, 2, () => ({ applied: random.chance(0.25) }))
      : [],
    seed: random.whole(0, 2 ** 30),
  });
  const writer: Writer = {
    random,
    guilds,
    call(guild, route, args, body) {
      const isPlain = args.every((arg) => typeof arg === "string");
      const key = isPlain ? JSON.stringify([route, args, body]) : String(calls.length);
      const luck = lucks.getOrInsertComputed(key, drawLuck);
      const needs = args.find((arg) => typeof arg === "object" && "route" in arg);
      calls.push({ id: calls.length, route, args, body, guild, needs, luck });
      return calls.at(-1)!;
    },
    text: (prefix) => `${prefix}-${++made}`,
    member: ({ members }) => members[members.push(id()) - 1],
    message: ({ messages }, channel) => messages[messages.push({ id: id(), channel }) - 1].id,
  };

  // Events come in clusters, with lulls in which connections idle.
  let atMs = startMs;
  const names = Object.entries(SCRIPTS).flatMap(([name, { weight }]) => Array(weight).fill(name));
  const scripts = random.times(14, 26, (): Script => {
    atMs += random.whole(0, random.pick([300, 1500, 1500, 4000, 14_000]));
    const name: string = random.pick(names);
    const guild: Guild = random.pick(random.chance(0.6) ? guilds.slice(0, 3) : guilds);
    return { name, atMs, channel: id(), steps: SCRIPTS[name].write(writer, guild) };
  });
  if (!isColdStart(seed)) {
    const guild = createGuild();
    guilds.push(guild);
    scripts.push({ name: "warm-up", atMs: 0, channel: id(), steps: useEveryRoute(writer, guild) });
  }
  return { seed, weather, guilds, scripts, calls };
}
