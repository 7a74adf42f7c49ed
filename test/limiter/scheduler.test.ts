import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { configureBaseUrl, resetBaseUrl } from "../../src/limiter/base-urls.ts";
import { memoryStore } from "../../src/limiter/memory-store.ts";
import { createScheduler } from "../../src/limiter/scheduler.ts";
import { createWorkersScheduler } from "../../src/limiter/workers-scheduler.ts";
import { learned, OK, route, throttled, unlimited } from "./script.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Queues a call, and records its turn. */
function queue(scheduler, on = route()) {
  const ticket = scheduler.enqueue(on);
  const onTurn = vi.fn();
  void ticket.turn().then(onTurn);
  return { ticket, onTurn };
}

describe.each([createScheduler, createWorkersScheduler])("%o", (create) => {
  test("sends a waiting call when its bucket opens, and leaves no timer behind", async () => {
    const scheduler = create();
    const [first, second] = [queue(scheduler), queue(scheduler)];
    await vi.advanceTimersByTimeAsync(0);
    first.ticket.settle(learned(1, 0, 1000, "h"));
    expect(first.ticket.takeNotices()).toEqual([
      { type: "bucket_learned", routeKey: "GET /a", bucket: "h" },
    ]);
    await vi.advanceTimersByTimeAsync(999);
    expect(second.onTurn).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(1);
    expect(second.onTurn).toHaveBeenCalledExactlyOnceWith(undefined);
    second.ticket.abandon();
    await vi.advanceTimersByTimeAsync(60_000);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("ends the wait of a call that is cancelled or refused", async () => {
    const scheduler = create();
    const [first, cancelled, hasty] = [{}, {}, { maxWaitMs: 5 }].map((fields) =>
      queue(scheduler, route(fields)),
    );
    await vi.advanceTimersByTimeAsync(0);
    cancelled.ticket.abandon(true);
    first.ticket.settle(throttled(9000));
    await vi.advanceTimersByTimeAsync(0);
    expect(cancelled.onTurn).toHaveBeenCalledWith({ type: "cancelled" });
    expect(hasty.onTurn.mock.lastCall[0]).toMatchObject({ why: "wait_too_long" });
  });

  test("lets a long lane of calls that fail at once go by, one after another", async () => {
    const scheduler = create();
    const on = unlimited({ lane: "l", global: false });
    let sent = 0;
    const failing = async () => {
      const ticket = scheduler.enqueue(on);
      await ticket.turn();
      ticket.abandon(++sent > 0);
    };
    await Promise.all(Array.from({ length: 20_000 }, failing));
    expect(sent).toBe(20_000);
  });
});

test("on Workers, a call whose request has ended gives up its slot", async () => {
  const scheduler = createWorkersScheduler();
  queue(scheduler);
  await vi.advanceTimersByTimeAsync(0);
  vi.clearAllTimers();
  const alive = queue(scheduler);
  await vi.advanceTimersByTimeAsync(2500);
  expect(alive.onTurn).toHaveBeenCalledOnce();
});

test("on Workers, a request that was only held up gets its calls back", async () => {
  const scheduler = createWorkersScheduler();
  const [out, waiting] = [queue(scheduler), queue(scheduler)];
  await vi.advanceTimersByTimeAsync(0);
  vi.clearAllTimers();
  const other = queue(scheduler);
  await vi.advanceTimersByTimeAsync(2500);
  other.ticket.settle(OK);
  out.ticket.settle(OK);
  await vi.advanceTimersByTimeAsync(0);
  expect(waiting.onTurn).toHaveBeenCalledExactlyOnceWith(undefined);
});

test("on Workers, the calls of one request share one timer", async () => {
  const scheduler = createWorkersScheduler();
  for (let index = 0; index < 400; index++) queue(scheduler);
  await vi.advanceTimersByTimeAsync(1000);
  expect(vi.getTimerCount()).toBe(1);
});

test("code in the process can lift one base URL's limits, and have them forgotten", () => {
  const store = memoryStore();
  const [lifted, other] = ["lifted", "other"].map((url) => store.join(url, "bot", undefined));
  configureBaseUrl("lifted", { globalPerSecond: Infinity });
  expect([lifted, other].map(({ limits }) => limits.globalPerSecond)).toEqual([Infinity, 50]);
  expect(store.join("lifted", "own", { globalPerSecond: 9 }).limits.globalPerSecond).toBe(9);
  for (const { scheduler } of [lifted, other]) scheduler.enqueue(route()).settle(throttled(9000));
  resetBaseUrl("lifted");
  expect([lifted, other].map(({ scheduler }) => scheduler.waitMs(route()))).toEqual([0, 9000]);
});

test("clients of one identity follow the limits that one of them set, and cannot contradict them", async () => {
  const store = memoryStore();
  const follower = store.join("url", "bot", undefined);
  const setter = store.join("url", "bot", { globalPerSecond: 500 });
  expect(follower.scheduler).toBe(setter.scheduler);
  expect(follower.limits.globalPerSecond).toBe(500);
  expect(store.join("url", "another", { globalPerSecond: 9 }).limits.globalPerSecond).toBe(9);
  expect(() => store.join("url", "bot", { globalPerSecond: 9 })).toThrow(
    /globalPerSecond is 9.*500/,
  );
  await setter.leave();
  expect(follower.limits.globalPerSecond).toBe(50);
  expect(store.join("other url", "bot", undefined).scheduler).not.toBe(follower.scheduler);
});
