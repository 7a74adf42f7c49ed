import { createLimiter } from "routecord/limiter";
import { describe, expect, test } from "vitest";
import { learned, OK, route, script, throttled, UNAUTHORIZED, unlimited } from "../script.ts";

const FORBIDDEN = { type: "rejected", status: 403 };

describe("a 429", () => {
  test("of the user's pauses its bucket, then allows one probe, whatever a late success says", () => {
    const s = script();
    s.burst(0, 1, 2, () => unlimited());
    s.settle(10, 1, throttled(2000));
    s.settle(20, 2, learned(1000, 999, 1));
    s.burst(20, 3, 5, () => unlimited());
    expect(s.tick(2010)).toBe("send 3");
  });

  test("that is shared holds siblings for the whole wait, and costs no budget", () => {
    const s = script({ invalidBudget: 1 });
    s.burst(0, 1, 2);
    expect(s.settle(0, 1, throttled(40_000, "shared", { bucket: "h" }))).toBe(
      "bucket_learned GET /a h, shared_throttle h 40000, wake 40000",
    );
  });

  test("that is global freezes its identity alone, and a freeze never shortens", () => {
    const s = script();
    s.burst(0, 1, 2, () => unlimited());
    expect(s.settle(0, 1, throttled(3000, "global"))).toBe("globally_frozen 3000");
    expect(s.settle(0, 2, throttled(100, "global"))).toBe("");
    expect(s.submit(0, 3, route({ key: "GET /b" }))).toBe("wake 3000");
    expect(s.submit(0, 4, route({ identity: "other" }))).toBe("send 4, wake 3000");
  });

  test("on a sublimit parks only calls that name it", () => {
    const s = script();
    const rename = route({ sublimit: "rename" });
    s.submit(0, 1, rename);
    s.submit(0, 2);
    const counters = { limit: 10, remaining: 7, resetAfterMs: 15_000 };
    expect(s.settle(0, 1, throttled(583_000, "user", { counters }), { retryInMs: 0 })).toBe(
      "send 2, wake 583000",
    );
    expect(s.submit(0, 3, { ...rename, major: "2" })).toBe("send 3, wake 583000");
  });

  test("from Cloudflare parks its route, and everything once a second route is blocked", () => {
    const s = script();
    const blocked = throttled(5000, "global", { cloudflare: "untimed" });
    s.submit(0, 1);
    s.settle(0, 1, blocked);
    expect(s.submit(0, 2, route({ major: "2", identity: "other" }))).toBe("wake 5000");
    expect(s.submit(0, 3, route({ key: "GET /b" }))).toBe("send 3, wake 5000");
    expect(s.settle(0, 3, blocked)).toBe("globally_frozen 5000, wake 5000");
    expect(s.submit(0, 4, route({ key: "GET /c" }))).toBe("wake 5000");
    s.tick(5000);
    expect(s.settle(5000, 2, blocked, { retryInMs: 0 })).toBe("send 4, wake 10000");
    expect(s.settle(5000, 4, blocked, { retryInMs: 0 })).toBe("globally_frozen 10000, wake 10000");
  });
});

describe("maxWaitMs", () => {
  test("refuses a new call at once, with the time to retry", () => {
    const s = script();
    s.submit(0, 1);
    s.settle(0, 1, learned(1, 0, 5000));
    expect(s.submit(1000, 2, route({ maxWaitMs: 3999 }))).toBe("refuse 2 wait_too_long 4000");
    expect(s.submit(1000, 3, route({ maxWaitMs: 4000 }))).toBe("wake 4000");
  });

  test("refuses calls already queued, wherever they stand", () => {
    const s = script();
    const waits = [undefined, 100, undefined, 100, 100];
    s.burst(0, 1, 5, (ticket) =>
      route({ maxWaitMs: waits[ticket - 1], lane: ticket < 5 ? "l" : undefined }),
    );
    expect(s.settle(0, 1, throttled(9000)).split(", ").sort()).toEqual([
      "refuse 2 wait_too_long 9000",
      "refuse 4 wait_too_long 9000",
      "refuse 5 wait_too_long 9000",
      "wake 9000",
    ]);
  });

  test.each([
    ["a bucket's pause", "user", {}],
    ["a lane's pause", "user", { lane: "l" }],
    ["a freeze", "global", {}],
  ])("is kept for each of a thousand calls in %s, as it grows", (_, scope, fields) => {
    const s = script();
    const waitOf = (ticket) => (ticket === 1 ? Infinity : (ticket * 7919) % 5000);
    const tickets = Array.from({ length: 1000 }, (_, index) => index + 1);
    s.burst(0, 1, 1000, (ticket) => route({ ...fields, maxWaitMs: waitOf(ticket) }));
    let [nowMs, beforeMs] = [0, 0];
    for (const pauseMs of [10, 100, 101, 127, 128, 1000, 3000, 4900]) {
      const outputs = s.settle(nowMs, 1, throttled(pauseMs, scope), { retryInMs: 0 });
      expect([...outputs.matchAll(/refuse (\d+)/g)].map(([, ticket]) => Number(ticket))).toEqual(
        tickets.filter((ticket) => waitOf(ticket) >= beforeMs && waitOf(ticket) < pauseMs),
      );
      expect(s.tick((nowMs += beforeMs = pauseMs))).toBe("send 1");
    }
  });

  test("lets a call on another bucket go when the one ahead in its lane is refused", () => {
    const s = script();
    s.burst(0, 1, 3, (ticket) => route({ key: ticket < 3 ? "a" : "b", lane: "l", maxWaitMs: 100 }));
    expect(s.settle(0, 1, throttled(9000))).toBe("refuse 2 wait_too_long 9000, send 3");
  });

  test("counts a freeze, and a wait for a global slot", () => {
    const s = script({ globalPerSecond: 1 });
    s.burst(0, 1, 2, (ticket) => route({ key: String(ticket), maxWaitMs: 2000 }));
    expect(s.submit(0, 3, route({ maxWaitMs: 0 }))).toBe("refuse 3 wait_too_long 1000");
    expect(s.settle(0, 1, throttled(9000, "global"))).toBe(
      "globally_frozen 9000, refuse 2 wait_too_long 9000",
    );
  });
});

describe("the invalid-request budget", () => {
  /** Has calls draw 401s or 403s until they are refused, and returns how many did. */
  function spend(s, on, nowMs = 0) {
    let count = 0;
    for (; s.submit(nowMs, 1, on(count)) === "send 1"; count++) s.settle(nowMs, 1, FORBIDDEN);
    return count;
  }
  const user = (n) => route({ identity: `user ${n}`, bearer: true, key: `GET /${n % 3}` });
  const limits = { invalidBudget: 100, globalPerSecond: Infinity };

  test("warns once, then refuses waiting and new calls of that kind, then slides open", () => {
    const s = script({ invalidBudget: 10 });
    for (let index = 0; index < 8; index++) {
      s.submit(index * 10_000, 1);
      expect(s.settle(index * 10_000, 1, FORBIDDEN)).toBe("");
    }
    s.burst(90_000, 1, 2);
    expect(s.settle(90_000, 1, FORBIDDEN)).toBe(
      "invalid_budget_low 1, refuse 2 invalid_budget_spent",
    );
    expect(s.submit(599_999, 3, route({ major: "2" }))).toBe("refuse 3 invalid_budget_spent");
    expect(s.submit(600_000, 4)).toBe("send 4");
    s.settle(600_000, 4, FORBIDDEN);
    expect(s.submit(600_000, 5)).toBe("refuse 5 invalid_budget_spent");
  });

  test.each([
    ["users' tokens", user],
    ["one route of the bot's", () => route({ key: "PUT /forbidden" })],
    ["webhooks", () => route({ identity: "anonymous" })],
  ])("keeps a reserve for other calls when %s spend it", (_, on) => {
    const s = script(limits);
    expect(spend(s, on)).toBe(90);
    expect(s.submit(0, 2)).toBe("send 2");
  });

  test("keeps the reserve though a burst overshot it", () => {
    const s = script(limits);
    for (const ticket of s.burst(0, 1, 120, user)) s.settle(0, ticket, UNAUTHORIZED);
    expect([s.submit(0, 1, user(0)), s.submit(0, 2)]).toEqual([
      "refuse 1 invalid_budget_spent",
      "send 2",
    ]);
  });

  test("is never overspent by one kind after another, and then refuses all", () => {
    const s = script(limits);
    const spent = ["a", "b", "c", "d"].map((key) => spend(s, () => route({ key })));
    expect(spent).toEqual([90, 9, 1, 0]);
  });
});

describe("a credential", () => {
  const bot = unlimited({ credential: "bot" });
  const hook = unlimited({ key: "hook", credential: "hook", webhook: true });

  test("is paused alone by a second 401, then probed once, then free", () => {
    const s = script();
    s.submit(0, 1, bot);
    expect(s.settle(0, 1, UNAUTHORIZED)).toBe("");
    s.submit(0, 1, bot);
    expect(s.settle(0, 1, UNAUTHORIZED)).toBe("credential_paused 30000");
    expect(s.submit(10_000, 2, bot)).toBe("refuse 2 credential_paused 20000");
    expect(s.submit(10_000, 3, hook)).toBe("send 3");
    expect(s.burst(30_000, 4, 5, () => bot)).toEqual([4]);
    expect(s.settle(30_000, 4, OK)).toBe("send 5");
    expect(s.burst(30_000, 6, 7, () => bot)).toEqual([6, 7]);
  });

  test("is paused by a webhook that is gone only if it is that webhook's", () => {
    const s = script();
    const gone = { type: "opaque", gone: true };
    s.submit(0, 1, bot);
    s.submit(0, 2, hook);
    expect(s.settle(0, 1, gone)).toBe("");
    expect(s.settle(0, 2, gone)).toBe("credential_paused 30000");
  });
});

describe("a full limiter", () => {
  test("refuses the newest call of the longest queue", () => {
    const s = script({ maxPending: 3 });
    s.burst(0, 1, 4);
    expect(s.submit(0, 5)).toBe("refuse 5 backlogged");
    expect(s.submit(0, 6, route({ major: "2" }))).toBe("send 6");
    expect(s.submit(0, 7, route({ major: "2" }))).toBe("refuse 4 backlogged");
    expect(s.submit(0, 8, route({ major: "2" }))).toBe("refuse 8 backlogged");
  });

  test("takes from the busiest route when every queue holds one call", () => {
    const s = script({ maxPending: 3, globalPerSecond: 1 });
    s.burst(0, 1, 4, (ticket) => route({ major: String(ticket) }));
    expect(s.submit(0, 5, route({ key: "GET /b" }))).toBe("refuse 4 backlogged");
  });
});

test("a duplicate ticket is refused and the first keeps its place; an unknown one does nothing", () => {
  const s = script();
  s.burst(0, 1, 2);
  expect([s.submit(0, 1), s.retry(0, 2)]).toEqual([
    "refuse 1 duplicate_ticket",
    "refuse 2 duplicate_ticket",
  ]);
  expect([s.settle(0, 9, OK), s.abandon(0, 9), s.settle(0, 2, OK)]).toEqual(["", "", ""]);
  expect(s.settle(0, 1, OK)).toBe("send 2");
});

test.each([{ globalPerSecond: 0 }, { maxPending: NaN }, { invalidBudget: "5" }, { perSecond: 5 }])(
  "the limits %o are refused by name",
  (limits) => expect(() => createLimiter(limits)).toThrow(`limits.${Object.keys(limits)[0]}`),
);
