import { createLimiter, step } from "routecord/limiter";
import { describe, expect, test } from "vitest";
import { EMPTY_BUCKET, updateBucket } from "../../../src/redis/bucket-record.ts";
import { learned, OK, route, script, throttled, UNAUTHORIZED, unlimited } from "../script.ts";

const AGAIN = { retryInMs: 0 };
const blocked = (waitMs) => throttled(waitMs, "global", { cloudflare: "timed" });

test("a long block of the host rejects calls that wait in a shorter pause", () => {
  const s = script();
  const on = (key) => unlimited({ key, maxWaitMs: 60_000 });
  s.burst(0, 1, 2, (ticket) => on(String(ticket)));
  s.settle(0, 1, blocked(40_000), AGAIN);
  expect(s.settle(0, 2, blocked(80_000))).toContain("refuse 1 wait_too_long 80000");
});

test("a probe is not kept waiting by calls whose own bucket is closed", () => {
  const s = script();
  const on = (major) => route({ major, credential: "bot" });
  s.burst(0, 1, 2, (ticket) => on(ticket === 1 ? "closed" : "open"));
  s.settle(0, 1, learned(1, 0, 50_000));
  s.settle(0, 2, UNAUTHORIZED);
  s.burst(0, 3, 100, () => on("closed"));
  expect(s.submit(0, 101, on("open"))).toContain("send 101");
});

test("a slot stays taken while a store's share is zero, under a limit below one a second", () => {
  const limiter = createLimiter({ globalPerSecond: 0.5 }, { shared: true });
  const feed = (nowMs, input) => step(limiter, nowMs, input).map(({ type }) => type);
  const share = (perSecond) => ({ type: "share", identity: "", perSecond });
  for (const ticket of [1, 2]) feed(0, { type: "submit", ticket, route: unlimited() });
  feed(0, share(0.5));
  feed(0, { type: "granted", ticket: 1 });
  feed(0, { type: "settled", ticket: 1, outcome: OK });
  feed(1500, share(0));
  expect(feed(1500, share(0.5))).toEqual(["wake"]);
  expect(feed(2000, { type: "tick" })).toEqual(["claim"]);
});

/** A backlog that counts how often the limiter looks at any of its calls. */
function watchedBacklog(size, on) {
  const s = script({ maxPending: Infinity });
  let looks = 0;
  const handler = { get: (target, name) => (looks++, target[name]) };
  s.burst(0, 1, size, (ticket) => new Proxy({ maxWaitMs: 60_000, ...on(ticket) }, handler));
  const looksDuring = (work) => ((looks = 0), work(), looks);
  return { s, looksDuring };
}

test.each([
  ["bucket", {}],
  ["lane", { lane: "l" }],
  ["shared lane", { moreLanes: [{ name: "l", shared: true }] }],
])("a hasty call in a long %s is found without a search", (_, fields) => {
  const { s, looksDuring } = watchedBacklog(2000, () => route(fields));
  const round = (ticket) => {
    const nowMs = (ticket - 1) * 1000;
    s.submit(nowMs, -ticket, route({ ...fields, maxWaitMs: 100, priority: -1 }));
    expect(s.settle(nowMs, ticket, learned(1, 0, 900))).toContain(
      `refuse ${-ticket} wait_too_long`,
    );
  };
  round(1);
  expect(looksDuring(() => round(2))).toBeLessThan(200);
});

test.each([
  ["a bucket each", (ticket) => route({ major: String(ticket), credential: "bot" })],
  ["one bucket", () => unlimited({ credential: "bot" })],
])("a pause that ends with its first probe does not move a backlog in %s", (_, on) => {
  const looks = [1000, 4000].map((size) => {
    const { s, looksDuring } = watchedBacklog(size, on);
    return looksDuring(() => {
      s.settle(0, 1, UNAUTHORIZED);
      s.settle(10, 2, OK);
    });
  });
  expect(looks[1]).toBeLessThan(looks[0] * 2);
});

test("other routes go at once while a backlog moves into a pause, and all of it gets there", () => {
  const s = script({ globalPerSecond: 20 });
  s.burst(0, 1, 2000, (ticket) => route({ major: String(ticket), maxWaitMs: 60_000 }));
  for (let ticket = 2; ticket <= 20; ticket++) s.settle(0, ticket, OK);
  s.burst(0, 2001, 2005, () => unlimited({ key: "GET /b" }));
  expect(s.settle(1000, 1, blocked(5000))).toBe(
    "send 2001, send 2002, send 2003, send 2004, send 2005, wake 10",
  );
  expect(s.tick(1500)).toBe("wake 4500");
});

describe("behind a limit that the headers do not show", () => {
  /** Calls 1 to 4 were refused together until 500 ms, so the bucket sends one at a time. */
  function refused(global = true) {
    const s = script();
    const on = (ticket) => unlimited({ resource: String(ticket), global });
    s.burst(0, 1, 4, on);
    for (const ticket of [1, 2, 3, 4]) s.settle(0, ticket, throttled(500, "shared"), AGAIN);
    s.burst(0, 5, 7, on);
    return s;
  }
  const sends = (outputs) => outputs.match(/send \d+/g) ?? [];

  test("the refused calls do not burst again, however slow their answers are", () => {
    const s = refused();
    const sent = [sends(s.tick(500))];
    for (const ticket of [1, 2, 3]) sent.push(sends(s.settle(500 + ticket * 800, ticket, OK)));
    expect(sent).toEqual([["send 1"], ["send 2"], ["send 3"], ["send 4"]]);
  });

  test.each([
    ["a little longer than the bucket's window", true, 1100],
    ["on a route with no global limit", false, 900],
  ])("a refused call goes first after a wait %s", (_, global, waitMs) => {
    const s = refused(global);
    s.tick(500);
    s.settle(510, 1, OK);
    s.settle(520, 2, OK);
    s.settle(530, 3, OK);
    s.settle(540, 4, throttled(waitMs, "shared"), AGAIN);
    expect(sends(s.tick(539 + waitMs))).toEqual([]);
    expect(sends(s.tick(540 + waitMs))).toEqual(["send 4"]);
  });

  test("a process whose call was refused goes first after the pause", () => {
    const ask = { answers: [], inFlight: 0, speculative: true, creditMs: 0 };
    const pause = { untilMs: 500, serialUntilMs: 1500 };
    const { record } = updateBucket(EMPTY_BUCKET, {
      ...ask,
      process: "a",
      nowMs: 0,
      wanted: 0,
      pause,
    });
    const granted = (process, nowMs) =>
      updateBucket(record, { ...ask, process, nowMs, wanted: 1 }).grant.granted;
    expect([granted("b", 500), granted("a", 510), granted("b", 800)]).toEqual([0, 1, 1]);
  });
});

test("a token's pause ends when a store says that another process has used it", () => {
  const limiter = createLimiter({}, { shared: true });
  const on = unlimited({ credential: "bot", global: false });
  const feed = (input) => step(limiter, 0, input).map(({ type, why }) => why ?? type);
  feed({ type: "submit", ticket: 1, route: on });
  const pause = { scope: "credential", forMs: 30_000 };
  expect(feed({ type: "deferred", ticket: 1, pause })).toContain("credential_paused");
  feed({ type: "pause_ended", scope: "credential", route: on });
  expect(feed({ type: "submit", ticket: 2, route: on })).toEqual(["claim"]);
});

test("a hasty call that moves up behind a rejected one is held to its maxWaitMs too", () => {
  const s = script();
  s.submit(0, 1);
  s.submit(0, 2, route({ lane: "a" }));
  s.submit(0, 3, route({ lane: "a", moreLanes: [{ name: "b" }], maxWaitMs: 100 }));
  s.submit(0, 4, route({ lane: "b", maxWaitMs: 100 }));
  expect(s.settle(0, 1, learned(1, 0, 900))).toBe(
    "refuse 3 wait_too_long 900, refuse 4 wait_too_long 900, wake 900",
  );
});
