// What a workload is, and what workloads are written with.
import type { Call, HiddenLimit, Limit, Target } from "routecord/testing";
import { snowflake, type Bot } from "../harness/bots.ts";

/** The network, and how far the limits are from the usual ones. */
export interface Conditions {
  roundTripMs: number;
  jitterMs: number;
  /** Multiplies every limit's size, the global one included, and every job's with it. */
  size: number;
  /** Multiplies every bucket's period. */
  period: number;
}

export const STANDARD: Conditions = { roundTripMs: 80, jitterMs: 15, size: 1, period: 1 };

export interface Figures {
  ms: number;
  /** Where `ms` is the time of replies beside a job: the job's time, and how many were made. */
  jobMs?: number;
  replies?: number;
  /** Where `ms` is the time of a whole flow: until the last user had an answer. */
  answeredMs?: number;
}

export interface Workload {
  /** Under standard conditions. */
  targetMs?: number;
  jobTargetMs?: number;
  /** The target is for discord.js with routecord too. */
  attachedToo?: true;
  /** Another form of a workload, which the peers do not run. */
  variant?: true;
  /** Goes over TLS to an edge, in this version of HTTP. */
  edge?: "http/1.1" | "h2";
  /** Hundreds of calls at once: it needs the processor, where the others mostly sleep. */
  heavy?: true;
  limit?: [Target, Limit];
  hiddenLimit?: [Target, HiddenLimit];
  /** How many calls must take effect, each once, besides any replies. */
  calls: number;
  /** Where a client may send fewer: whether the requests that took effect did the whole job. */
  isDone?: (applied: Call[]) => boolean;
  /** Where it does not follow from the fields here. */
  floorMs?: number;
  /** Where order matters: the place in the job of a call that arrived. */
  placeOf?: (call: Call) => number;
  /** Where the figure is the mean time of a call: when each is made. */
  startsAtMs?: number[];
  /** Where the figure is the time of a few calls beside the job: how many round trips they need. */
  roundTrips?: number;
  /** A number stands for `ms`. */
  run(bot: Bot, seed: number): Promise<number | Figures>;
}

export const GUILD = snowflake(1);
export const CHANNEL = snowflake(2);
export const APPLICATION = snowflake(3);
export const SUBJECT = snowflake(4);
export const nth = (n: number) => snowflake(100 + n);

export const times = <Value>(count: number, make: (n: number) => Value) =>
  Array.from({ length: count }, (_, n) => make(n));

export async function time(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

export const timeAll = (count: number, call: (n: number) => Promise<unknown>) =>
  time(() => Promise.all(times(count, call)));

export function globalPerSecond({ size }: Conditions): number {
  return Math.round(50 * size);
}

/** The round trip to the edge: 30 ms of the standard 80. */
export function edgeTripMs({ roundTripMs }: Conditions): number {
  return (roundTripMs * 3) / 8;
}

/** Scale a count, and a limit, to the conditions. */
export function scalesOf({ size, period }: Conditions) {
  const sized = (count: number) => Math.round(count * size);
  return {
    sized,
    rate: (limit: number, perMs: number) => ({ limit: sized(limit), perMs: perMs * period }),
  };
}

export const interactionToken = (n: number) => btoa(`interaction:${nth(n)}:${"x".repeat(127)}`);
