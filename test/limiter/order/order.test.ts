import { step } from "routecord/limiter";
import { describe, expect, test } from "vitest";
import { learned, OK, route, script, throttled, unlimited } from "../script.ts";

describe("a lane", () => {
  const write = (fields = {}) => unlimited({ lane: "l", ...fields });

  test("goes one call at a time, across routes and priorities", () => {
    const s = script();
    expect(
      s.burst(0, 1, 3, (ticket) => write({ key: `route ${ticket}`, priority: ticket })),
    ).toEqual([1]);
    expect(s.submit(0, 4, write({ lane: "other" }))).toBe("send 4");
    expect(s.settle(1, 1, OK)).toBe("send 2");
    expect(s.settle(2, 2, OK)).toBe("send 3");
  });

  test("is held through a retry's backoff, which is no rate-limit pause", () => {
    const s = script();
    s.burst(0, 1, 2, (ticket) => write({ key: `route ${ticket}`, maxWaitMs: 0 }));
    expect(s.abandon(10, 1, { retryInMs: 500 })).toBe("wake 500");
    expect(s.tick(510)).toBe("send 1");
    expect(s.settle(520, 1, OK)).toBe("send 2");
  });

  test("closes up when a waiting call is abandoned", () => {
    const s = script();
    s.burst(0, 1, 4, () => write());
    s.abandon(0, 2);
    s.abandon(0, 4);
    s.submit(0, 5, write());
    expect(s.settle(0, 1, OK)).toBe("send 3");
    expect(s.settle(0, 3, OK)).toBe("send 5");
  });

  test("lets a retry to its front", () => {
    const s = script();
    s.burst(0, 1, 2, () => write());
    s.settle(0, 1, throttled(100));
    s.retry(0, 1, write());
    expect(s.tick(100)).toBe("send 1");
    expect(s.settle(100, 1, OK)).toBe("send 2");
  });
});

test("retries go first, in their own order", () => {
  const s = script();
  s.burst(0, 1, 2);
  s.settle(0, 1, learned(3, 0, 100));
  s.retry(0, 8);
  s.retry(0, 9);
  expect(s.tick(100)).toBe("send 8, send 9, send 2");
});

describe("the global limit", () => {
  const spread =
    (fields = {}) =>
    (ticket) =>
      route({ major: String(ticket), ...fields });

  test("frees a slot one second after its answer, however late that is", () => {
    const s = script({ globalPerSecond: 2 });
    expect(s.burst(0, 1, 4, spread())).toEqual([1, 2]);
    expect(s.tick(5000)).toBe("");
    expect(s.settle(5000, 1, OK)).toBe("wake 1000");
    s.settle(5300, 2, OK);
    expect(s.tick(6000)).toBe("send 3, wake 300");
  });

  test("frees a slot two seconds after its request was wholly written, if no answer has come", () => {
    const s = script({ globalPerSecond: 1 });
    s.burst(0, 1, 2, spread());
    step(s.limiter, 100, { type: "written", ticket: 1 });
    expect(s.tick(2099)).toBe("wake 1");
    expect(s.tick(2100)).toBe("send 2");
  });

  test("may be less than one a second", () => {
    const s = script({ globalPerSecond: 0.25 });
    s.burst(0, 1, 2, spread());
    expect(s.settle(0, 1, OK)).toBe("wake 4000");
  });

  test("is skipped by exempt routes, and is each identity's own", () => {
    const s = script({ globalPerSecond: 1 });
    s.burst(0, 1, 2, spread());
    expect(s.submit(0, 3, route({ key: "callback", global: false }))).toBe("send 3");
    expect(s.submit(0, 4, route({ identity: "other" }))).toBe("send 4");
  });

  test("goes by priority, then to the route served longest ago, then by age", () => {
    const s = script({ globalPerSecond: 1 });
    s.burst(0, 1, 100, spread());
    s.burst(0, 101, 102, spread({ key: "GET /b" }));
    s.submit(0, 103, route({ major: "x", priority: 1 }));
    const order = [1];
    for (let second = 1; second <= 6; second++) {
      s.settle(second * 1000 - 1000, order.at(-1), OK);
      order.push(Number(/send (\d+)/.exec(s.tick(second * 1000))[1]));
    }
    expect(order).toEqual([1, 103, 101, 2, 102, 3, 4]);
  });
});
