import { setTimeout as sleep } from "node:timers/promises";
import { RateLimitError } from "@discordjs/rest";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { failure, ok, reply, tooMany } from "../client/scripted-server.ts";
import {
  attachedRest,
  CHANNEL,
  GUILD,
  HOOK_TOKEN,
  outcomeOf,
  runBoth,
  same,
  USER,
  WEBHOOK,
} from "./compare.ts";

const ROLES = `/guilds/${GUILD}/roles` as const;
const MEMBER = `/guilds/${GUILD}/members/${USER}` as const;
const member = (at) => `/guilds/${GUILD}/members/${BigInt(USER) + BigInt(at)}` as const;
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, at) => make(at)));
const counters = (limit, remaining, seconds) => ({
  "x-ratelimit-bucket": "abc",
  "x-ratelimit-limit": limit,
  "x-ratelimit-remaining": remaining,
  "x-ratelimit-reset-after": seconds,
});
const lastOfOne = (seconds) => reply(200, {}, counters(1, 0, seconds));
const refusal = (seconds, headers) =>
  reply(
    429,
    { message: "Slow down", retry_after: seconds },
    { "retry-after": seconds, ...headers },
  );

/** A foreseen wait is measured from now, so it is only compared to the nearest `stepMs`. */
const rounded = (data, stepMs) => ({
  ...data,
  timeToReset: Math.round(data.timeToReset / stepMs),
  retryAfter: Math.round(data.retryAfter / stepMs),
});

test("response is emitted for each answer, with the same request", async () => {
  const { saw } = await same([reply(500), refusal(0.01, {}), ok], async (rest) => {
    const events = [];
    rest.on("response", (request, { status, statusText, ok, headers }) =>
      events.push({ request, status, statusText, ok, type: headers.get("content-type") }),
    );
    await rest.put(`/guilds/${GUILD}/bans/${USER}`, { body: { a: 1 }, reason: "why" });
    return events;
  });
  const summary = saw.map(({ request, status }) => `${status} after ${request.retries}`);
  expect(summary).toEqual(["500 after 0", "429 after 1", "200 after 1"]);
});

test("a listener that reads the body takes nothing from the call", async () => {
  const { rest } = await attachedRest([ok]);
  const read = new Promise((done) => rest.on("response", (_, answer) => done(answer.json())));
  expect([await rest.get(MEMBER), await read]).toEqual([{ id: "1" }, { id: "1" }]);
});

test("invalidRequestWarning is emitted at its interval, for 401s, 403s and 429s", async () => {
  const script = [
    reply(403, {}),
    reply(404, {}),
    refusal(0.01, {}),
    reply(401, {}),
    reply(403, {}),
  ];
  const program = async (rest) => {
    const events = [];
    rest.on("invalidRequestWarning", (event) => events.push(event));
    for (let calls = 0; calls < 4; calls++) await outcomeOf(rest.get(MEMBER, { auth: false }));
    const [first, second] = events;
    const minutes = Math.round(second.remainingTime / 60_000);
    return { events: events.length, apart: second.count - first.count, minutes };
  };
  const { saw } = await same(script, program, { invalidRequestWarningInterval: 2 });
  expect(saw).toEqual({ events: 2, apart: 2, minutes: 10 });
});

test("hashes holds the buckets that answers have named", async () => {
  const { saw } = await same([lastOfOne(1)], async (rest) => {
    await rest.get(MEMBER);
    return rest.hashes.map(({ value }, key) => [key, value]);
  });
  expect(saw).toEqual([["GET:/guilds/:id/members/:id", "abc"]]);
});

test("restDebug tells of a 429 and of a foreseen wait, without the webhook's token", async () => {
  const script = [refusal(0.01, counters(5, 3, 0.01)), lastOfOne(0.5), lastOfOne(0.5), ok];
  const [stock, ours] = await runBoth(script, async (rest) => {
    const lines = [];
    rest.on("restDebug", (line) => lines.push(line));
    for (let calls = 0; calls < 3; calls++) await rest.get(`/webhooks/${WEBHOOK}/${HOOK_TOKEN}`);
    return lines.filter((line) => line.includes("rate limit"));
  });
  for (const { saw } of [stock, ours]) {
    expect(saw[0]).toMatch(/^\[REST .*429/);
    expect(saw.at(-1)).toMatch(/^\[REST abc:.*wait/i);
  }
  expect(ours.saw.join()).not.toContain(HOOK_TOKEN);
});

describe("a wait that the counters foresee", () => {
  test("emits rateLimited once, however many calls are behind it", async () => {
    const { saw } = await same([lastOfOne(1), reply(200, {}, counters(5, 4, 1))], async (rest) => {
      const events = [];
      rest.on("rateLimited", (data) => events.push(rounded(data, 1000)));
      await times(4, (at) => rest.get(member(at)));
      return events;
    });
    expect(saw).toMatchObject([{ route: "/guilds/:id/members/:id", limit: 1, retryAfter: 1 }]);
  });

  test("emits rateLimited for the global limit", async () => {
    const program = async (rest) => {
      const events = [];
      rest.on("rateLimited", (data) => events.push(rounded(data, 1000)));
      await times(3, (at) => rest.get(`/channels/${BigInt(CHANNEL) + BigInt(at)}`));
      return events.slice(0, 1);
    };
    const [stock, ours] = await runBoth([ok], program, { globalRequestsPerSecond: 2 });
    expect(ours.saw).toEqual(stock.saw);
    expect(ours.saw).toMatchObject([{ global: true, limit: 2 }]);
  });

  test.each([
    ["a list", ["/GUILDS"]],
    ["a function", async ({ timeToReset }) => timeToReset > 5000],
  ])("rejects each call unsent, where rejectOnRateLimit is %s", async (_, rejectOnRateLimit) => {
    const program = async (rest) => {
      const [first, ...others] = await times(4, (at) => outcomeOf(rest.get(member(at))));
      return [first, ...others.map((error) => rounded(error, 10_000))];
    };
    const { saw, seen } = await same([lastOfOne(100)], program, { rejectOnRateLimit });
    expect(saw.slice(1)).toMatchObject(Array(3).fill({ class: RateLimitError, retryAfter: 10 }));
    expect(seen).toHaveLength(1);
  });

  test("is waited out on a route that rejectOnRateLimit does not name", async () => {
    const program = (rest) => times(2, (at) => rest.get(member(at)));
    const { seen } = await same([lastOfOne(0.1)], program, { rejectOnRateLimit: ["/channels"] });
    expect(seen).toHaveLength(2);
  });

  test("never rejects a write that left while the rule was thinking", async () => {
    const slow = (response) => setTimeout(ok, 600, response);
    const rejectOnRateLimit = vi.fn(() => sleep(500, true));
    const { rest } = await attachedRest([lastOfOne(0.2), slow], { rejectOnRateLimit });
    await expect(times(2, () => rest.post(ROLES))).resolves.toEqual([{}, { id: "1" }]);
    expect(rejectOnRateLimit).toHaveBeenCalled();
  });

  test("rejects with what the rule throws", async () => {
    const rejectOnRateLimit = () => Promise.reject(new RangeError("mine"));
    const program = (rest) => times(2, (at) => outcomeOf(rest.get(member(at))));
    const { saw } = await same([lastOfOne(100)], program, { rejectOnRateLimit });
    expect(saw[1].message).toBe("mine");
  });
});

describe("a 429", () => {
  const CALLBACK = `/interactions/${USER}/token/callback`;
  test.each([
    ["an empty bucket", ROLES, { ...counters(5, 0, 100), "x-ratelimit-scope": "user" }],
    ["a hidden limit", ROLES, { ...counters(5, 3, 10), "x-ratelimit-scope": "shared" }],
    ["the global limit", ROLES, { "x-ratelimit-global": "true", "x-ratelimit-scope": "global" }],
    ["no counters", ROLES, {}],
    ["a callback", CALLBACK, counters(5, 0, 100)],
  ])("for %s is the same RateLimitError", async (_, route, headers) => {
    const program = async (rest) => {
      const error = await outcomeOf(rest.post(route));
      return { ...error, timeToReset: Math.round(error.timeToReset / 1000) };
    };
    const { saw } = await same([refusal(100, headers)], program, { rejectOnRateLimit: ["/"] });
    expect(saw).toMatchObject({ class: RateLimitError, retryAfter: 100_050 });
  });

  test.each([
    ["an empty bucket", counters(5, 0, 0.3), ["asked", "emitted", "asked"]],
    ["a hidden limit", counters(5, 3, 10), ["asked"]],
  ])("for %s asks the rule and emits as often", async (_, headers, expected) => {
    const { saw } = await same([refusal(0.3, headers), ok], async (rest) => {
      const steps = [];
      rest.options.rejectOnRateLimit = () => void steps.push("asked");
      rest.on("rateLimited", () => steps.push("emitted"));
      await rest.get(MEMBER);
      return steps;
    });
    expect(saw).toEqual(expected);
  });

  test("is waited out however often it comes", async () => {
    const { seen } = await same([...Array(8).fill(refusal(0.01, {})), ok], (rest) =>
      rest.get(MEMBER),
    );
    expect(seen).toHaveLength(9);
  });

  test("is waited out however long it is, though a typed call rejects", async () => {
    const { rest, discord } = await attachedRest([tooMany(600)]);
    const controller = new AbortController();
    const waiting = outcomeOf(rest.get(MEMBER, { signal: controller.signal }));
    expect((await failure(discord.members.get(GUILD, USER))).retryAfterMs).toBeGreaterThan(590_000);
    expect(await Promise.race([waiting, sleep(100, "waiting")])).toBe("waiting");
    controller.abort();
  });

  test("that outlasts a maxWaitMs given to attach is their RateLimitError", async () => {
    const { rest } = await attachedRest([tooMany(600)], {}, { maxWaitMs: 1000 });
    for (const { class: kind, retryAfter } of await times(2, (at) =>
      outcomeOf(rest.get(member(at))),
    )) {
      expect([kind, Math.round(retryAfter / 10_000)]).toEqual([RateLimitError, 60]);
    }
  });

  test("from Cloudflare, with no wait named, is not sent again", async () => {
    const { rest, seen } = await attachedRest([reply(429, "<html>")]);
    expect(await failure(rest.get(MEMBER))).toBeInstanceOf(RateLimitError);
    expect(seen).toHaveLength(1);
  });
});

test.each([
  ["different", member],
  ["identical", () => MEMBER],
])(
  "an outage ends a backlog of %s reads after a minute, though a limit is waited out for ever",
  async (_, path) => {
    const makeRequest = async () => new Response(null, { status: 503 });
    const { rest } = await attachedRest([ok], { makeRequest });
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    onTestFinished(() => void vi.useRealTimers());
    const statuses = [];
    void times(50, (at) => rest.get(path(at)).catch(({ status }) => statuses.push(status)));
    await vi.advanceTimersByTimeAsync(55_000);
    expect(statuses.length).toBeLessThan(5);
    await vi.advanceTimersByTimeAsync(20_000);
    expect(statuses).toEqual(Array(50).fill(503));
  },
);
