// Each row of the manual's table of bad answers, in its narrow form and its widened one.
import { describe, expect, test } from "vitest";
import { OK, script, throttled, UNAUTHORIZED, unlimited } from "../script.ts";

/** Has one call after another get these answers. What becomes of a further call can then be asked. */
function after(...exchanges) {
  const s = script({ globalPerSecond: Infinity });
  let ticket = 0;
  for (const [route, outcome] of exchanges) {
    expect(s.submit(0, ++ticket, route)).toContain(`send ${ticket}`);
    s.settle(0, ticket, outcome);
  }
  /** "send", "waits", or why it is refused. The call is then withdrawn. */
  const fateOf = (route, nowMs = 0) => {
    const outputs = s.submit(nowMs, ++ticket, route);
    s.abandon(nowMs, ticket, { unsent: true });
    return /^refuse \d+ (\w+)/.exec(outputs)?.[1] ?? /^send/.exec(outputs)?.[0] ?? "waits";
  };
  return { s, fateOf, fates: (...routes) => routes.map((route) => fateOf(route)) };
}

describe("a 401 to a bot token", () => {
  const [a, b, c] = ["a", "b", "c"].map((key) => unlimited({ key, credential: "bot" }));

  test("has that route alone wait for a probe, which goes at once", () => {
    const { s } = after([a, UNAUTHORIZED]);
    expect(s.burst(0, 11, 16, (ticket) => (ticket < 14 ? a : b))).toEqual([11, 14, 15, 16]);
    expect(s.settle(0, 11, OK)).toBe("send 12, send 13");
  });

  test("rejects that route's calls for 30 s when it comes there again", () => {
    const { fateOf, fates } = after([a, UNAUTHORIZED], [a, UNAUTHORIZED]);
    expect(fates(a, b)).toEqual(["credential_paused", "send"]);
    expect([fateOf(a, 29_999), fateOf(a, 30_000)]).toEqual(["credential_paused", "send"]);
  });

  test("widens to the token, and to no other, on a second route", () => {
    const { fates } = after([a, UNAUTHORIZED], [b, UNAUTHORIZED]);
    expect(fates(c, { ...c, credential: "other" })).toEqual(["credential_paused", "send"]);
  });

  test("does not widen if a success came between", () => {
    expect(after([a, UNAUTHORIZED], [c, OK], [b, UNAUTHORIZED]).fateOf(c)).toBe("send");
  });
});

test("a 401 to a bearer token pauses routes, and never the token", () => {
  const [a, b, c, d] = ["a", "b", "c", "d"].map((key) =>
    unlimited({ key, credential: "user", bearer: true }),
  );
  const { fates } = after(...[a, a, b, c].map((route) => [route, UNAUTHORIZED]));
  expect(fates(a, d)).toEqual(["credential_paused", "send"]);
});

describe.each([
  ["is gone", { type: "opaque", gone: true }],
  ["has the wrong token", UNAUTHORIZED],
])("a webhook that %s", (_, answer) => {
  const hook = (credential, key = "a") => unlimited({ key, credential, webhook: true });

  test("has its calls rejected on every route for 30 s", () => {
    const { fateOf } = after([hook("1"), answer]);
    expect(fateOf(hook("1", "b"), 29_999)).toBe("credential_paused");
    expect(fateOf(hook("1", "b"), 30_000)).toBe("send");
  });

  test("never costs another webhook a call", () => {
    expect(after([hook("1"), answer], [hook("2", "b"), answer]).fateOf(hook("3"))).toBe("send");
  });
});

test("a global 429 pauses its identity on every route, and never another", () => {
  const as = (identity, key = "a") => unlimited({ key, identity });
  const frozen = throttled(1000, "global");
  const { fates } = after([as("1"), frozen], [as("2"), frozen]);
  expect(fates(as("1", "b"), as("3"))).toEqual(["waits", "send"]);
});

describe("a 429 from Cloudflare", () => {
  const blocked = throttled(9000, "global", { cloudflare: "timed" });
  const on = (path, method = "GET") => unlimited({ key: `${method} ${path}`, path });
  const callback = (major) => ({ key: "callback", major, global: false, callback: true });

  test("pauses that path, for every method and identity", () => {
    const { fates } = after([on("/a"), blocked]);
    const other = { ...on("/a", "PUT"), identity: "other" };
    expect(fates(other, on("/b"), callback("1"))).toEqual(["waits", "send", "send"]);
  });

  test("widens to the host on a second path, where a callback is rejected at once", () => {
    const { fates } = after([on("/a"), blocked], [on("/b"), blocked]);
    expect(fates(on("/c"), callback("1"))).toEqual(["waits", "wait_too_long"]);
  });

  test("does not widen if a success came between", () => {
    const { fateOf } = after([on("/a"), blocked], [on("/c"), OK], [on("/b"), blocked]);
    expect(fateOf(on("/c"))).toBe("send");
  });

  test("on a callback holds that call alone", () => {
    const { fates } = after([callback("1"), blocked], [callback("2"), blocked]);
    expect(fates(callback("1"), callback("3"), on("/a"))).toEqual(["waits", "send", "send"]);
  });

  test("on three callbacks in a row rejects all callbacks, and nothing else", () => {
    const { fates } = after(...["1", "2", "3"].map((major) => [callback(major), blocked]));
    expect(fates(callback("4"), on("/a"))).toEqual(["wait_too_long", "send"]);
  });

  test("on three callbacks with a success between rejects none", () => {
    const answers = [blocked, blocked, OK, blocked];
    const { fateOf } = after(...answers.map((answer, at) => [callback(String(at)), answer]));
    expect(fateOf(callback("4"))).toBe("send");
  });
});

test("a 429 on a rename pauses that channel's renames, and never widens", () => {
  const edit = (major, sublimit?) => unlimited({ major, sublimit });
  const limited = throttled(600_000, "shared");
  const { fates } = after([edit("1", "rename"), limited], [edit("2", "rename"), limited]);
  expect(fates(edit("1", "rename"), edit("1"), edit("3", "rename"))).toEqual([
    "waits",
    "send",
    "send",
  ]);
});

describe.each([
  ["that is shared", throttled(5000, "shared")],
  ["with room left", throttled(5000, "user", { counters: { remaining: 3 } })],
])("a 429 %s", (_, limited) => {
  const on = (resource, major = "1") => unlimited({ resource, major });

  test("pauses that resource alone", () => {
    expect(after([on("a"), limited]).fates(on("a"), on("b"))).toEqual(["waits", "send"]);
  });

  test("widens to the bucket, and no further, at a second resource", () => {
    const { fates } = after([on("a"), limited], [on("b"), limited]);
    expect(fates(on("c"), on("c", "2"))).toEqual(["waits", "send"]);
  });

  test("does not widen if a success came between", () => {
    expect(after([on("a"), limited], [on("c"), OK], [on("b"), limited]).fateOf(on("c"))).toBe(
      "send",
    );
  });

  test("once widened, has one call go at a time until a window is clean", () => {
    const { s } = after([on("a"), limited], [on("b"), limited]);
    expect(s.burst(5000, 11, 15, (ticket) => on(String(ticket)))).toEqual([11]);
    expect(s.settle(9000, 11, OK)).toBe("send 12, wake 1000");
    expect(s.settle(10_000, 12, OK)).toBe("send 13, send 14, send 15");
  });
});
