// discord.js caches whichever answer it gets last. Its own queue ends a bucket's reads in order, and
// reads that go in parallel must too, or a slow old answer would overwrite a newer one.
import { afterMicrotasks } from "../limiter/timers.ts";
import type { BotCall } from "./bot-call.ts";

/** Answered reads that wait, each with what makes it look again. */
const held = new WeakMap<BotCall, () => void>();

/** Whether an older read is out. One that waits, or will be sent again, gets the newer data. */
export function followsOlderRead({ ahead, fetchOptions, data }: BotCall): boolean {
  // Nothing that discord.js caches has a signal, and an abort could not end this wait.
  if (!ahead || fetchOptions.method !== "GET" || data.signal) return false;
  return held.has(ahead) || !!ahead.control.attempt || !!ahead.control.ticket?.isServed();
}

export async function afterOlderReads(call: BotCall): Promise<void> {
  while (followsOlderRead(call)) await new Promise<void>((resolve) => held.set(call, resolve));
  held.delete(call);
}

/** An attempt of this call has ended, or the call itself. Its own caller hears of that first. */
export function wakeNextRead({ behind }: BotCall): void {
  const wake = behind && held.get(behind);
  if (wake) afterMicrotasks(wake);
}
