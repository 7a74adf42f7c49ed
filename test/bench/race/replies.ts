// A bot that answers users while it runs a bulk job.
import { setTimeout as sleep } from "node:timers/promises";
import { snowflake, type Bot } from "../harness/bots.ts";

/** Replies begin this long before the job, as they do in a bot that is already in use. */
export const LEAD_IN_MS = 3000;

/** Gives the time from one reply to the next. */
export type Arrivals = () => number;

export function regular(perSecond: number): Arrivals {
  return () => 1000 / perSecond;
}

/** A Poisson process, which is the same for every client that is given this seed. */
export function random(perSecond: number, seed: number): Arrivals {
  const MODULUS = 2 ** 31 - 1;
  let state = (seed * 987_654_321) % MODULUS;
  return () => {
    state = (state * 48_271) % MODULUS;
    return (-Math.log(state / MODULUS) * 1000) / perSecond;
  };
}

/**
 * Posts replies, each to a channel of its own, until `stop` is called. That resolves to how many
 * were made, and the 95th percentile of the time taken by those made after the lead-in.
 */
export function startReplies(bot: Pick<Bot, "post">, nextGapMs: Arrivals) {
  const startMs = performance.now();
  const replies: Promise<number | undefined>[] = [];
  let dueMs = 0;
  let timer: NodeJS.Timeout;

  async function reply(channel: string, timed: boolean) {
    const madeAtMs = performance.now();
    await bot.post(channel, { content: "reply" });
    return timed ? performance.now() - madeAtMs : undefined;
  }

  function next() {
    replies.push(reply(snowflake(900_000 + replies.length), dueMs > LEAD_IN_MS));
    // A failure is reported by `stop`.
    replies.at(-1)!.catch(() => {});
    dueMs += nextGapMs();
    timer = setTimeout(next, Math.max(0, startMs + dueMs - performance.now()));
  }
  next();

  return async function stop() {
    clearTimeout(timer);
    const timed = (await Promise.all(replies)).filter((ms) => ms !== undefined);
    timed.sort((a, b) => a - b);
    return { ms: timed[Math.ceil(timed.length * 0.95) - 1]!, replies: replies.length };
  };
}

export async function repliesDuring(bot: Bot, arrivals: Arrivals, job: () => Promise<unknown>) {
  const stop = startReplies(bot, arrivals);
  await sleep(LEAD_IN_MS);
  const startMs = performance.now();
  await job();
  const jobMs = performance.now() - startMs;
  return { ...(await stop()), jobMs };
}
