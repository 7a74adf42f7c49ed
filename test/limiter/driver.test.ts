import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Driver } from "../../src/limiter/driver.ts";
import { memoryStore } from "../../src/limiter/memory-store.ts";
import { WorkersDriver } from "../../src/limiter/workers-driver.ts";
import { learned, route, unlimited } from "./script.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const waiter = (on = route()) => ({
  ticket: 0,
  route: on,
  onSend: vi.fn(),
  onRefuse: vi.fn(),
  onNotice: vi.fn(),
});

describe.each([Driver, WorkersDriver])("%o", (Kind) => {
  test("sends a waiting call when its bucket opens, and leaves no timer behind", () => {
    const driver = new Kind();
    const [first, second] = [waiter(), waiter()];
    driver.submit(first);
    driver.submit(second);
    driver.settle(first, learned(1, 0, 1000, "h"));
    expect(first.onNotice).toHaveBeenCalledWith({
      type: "bucket_learned",
      routeKey: "GET /a",
      bucket: "h",
    });
    vi.advanceTimersByTime(999);
    expect(second.onSend).not.toHaveBeenCalled();
    vi.advanceTimersByTime(1);
    expect(second.onSend).toHaveBeenCalledOnce();
    driver.abandon(second);
    vi.advanceTimersByTime(60_000);
    expect(vi.getTimerCount()).toBe(0);
  });
});

test("calls that fail as they are sent do not deepen the stack", () => {
  const driver = new Driver();
  const on = unlimited({ lane: "l", global: false });
  const first = waiter(on);
  let sent = 0;
  driver.submit(first);
  for (let index = 0; index < 50_000; index++) {
    const failing = { route: on, onSend: () => driver.abandon(failing, ++sent > 0) };
    driver.submit(failing);
  }
  driver.abandon(first);
  expect(sent).toBe(50_000);
});

test("on Workers, a call whose request has ended gives up its slot", () => {
  const driver = new WorkersDriver();
  const [dead, alive] = [waiter(), waiter()];
  driver.submit(dead);
  vi.clearAllTimers();
  driver.submit(alive);
  vi.advanceTimersByTime(2500);
  expect(alive.onSend).toHaveBeenCalledOnce();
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
