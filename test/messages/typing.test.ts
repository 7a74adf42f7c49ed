import { setTimeout as sleep } from "node:timers/promises";
import { withTyping } from "routecord/messages";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { start } from "./set-up.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] }));
afterEach(() => void vi.useRealTimers());

async function typing() {
  const { fake, discord, channelId } = await start();
  const calls = () => fake.callsTo("channels.triggerTyping");
  async function answered(count) {
    for (let busy = 1; calls().length < count || busy; await sleep(5)) {
      const { waiting, inFlight } = discord.limits.inspect();
      busy = waiting + inFlight;
    }
  }
  return { fake, calls, answered, run: (work) => withTyping(discord, channelId, work) };
}

test("the indicator is renewed before its 10 s are over, until the work ends", async () => {
  const { calls, answered, run } = await typing();
  const result = await run(async () => {
    for (const count of [1, 2]) await answered(count).then(() => vi.advanceTimersByTime(9000));
    await answered(3);
    return 42;
  });
  vi.advanceTimersByTime(60_000);
  await answered(3);
  expect([result, calls().length]).toEqual([42, 3]);
});

test("a refusal does not fail the work, and is not asked for again", async () => {
  const { fake, calls, answered, run } = await typing();
  fake.fail("channels.triggerTyping", { status: 403, code: 50013 });
  await run(async () => {
    await answered(1);
    vi.advanceTimersByTime(60_000);
    await answered(1);
  });
  expect(calls()).toHaveLength(1);
});

test("the work waits for no typing, and its error comes through", async () => {
  const { fake, run } = await typing();
  fake.addFault({ kind: "stall" });
  const error = new Error("no idea");
  expect(await run(() => "done")).toBe("done");
  await expect(run(() => Promise.reject(error))).rejects.toBe(error);
});

test("typing that is to be sent again is dropped when the work ends", async () => {
  const { fake, calls, answered, run } = await typing();
  fake.addFault({ kind: "server_error", times: 1 });
  const sent = await run(async () => {
    while (calls().length === 0) await sleep(1);
    return calls().length;
  });
  await answered(sent);
  expect(calls()).toHaveLength(sent);
});
