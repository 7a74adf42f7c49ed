// What the limiter concludes from some calls' answers never costs another call.
import { expect, test } from "vitest";
import {
  counted,
  onClock,
  outcomesOf,
  range,
  respond,
  TRIP_MS,
  useVirtualClock,
} from "../on-clock.ts";

useVirtualClock();

const endsOf = (results) => results.map(({ ended }) => ended);

/** A fixed window. Returns whether a call fits, and the headers for it. */
function windowOf(limit, lengthMs, bucket?) {
  let [used, endsAtMs] = [0, 0];
  return (nowMs) => {
    if (nowMs >= endsAtMs) [used, endsAtMs] = [0, nowMs + lengthMs];
    const fits = used < limit;
    if (fits) used++;
    const headers = counted(limit, limit - used, endsAtMs - nowMs, bucket);
    const body = { retry_after: (endsAtMs - nowMs) / 1000, global: false };
    return respond(fits ? 200 : 429, fits ? {} : body, headers);
  };
}

test("one guild spends its limit on new threads, and another guild's new thread goes", async () => {
  const guilds = [windowOf(20, 300_000), windowOf(20, 300_000)];
  const { discord, timed } = onClock(({ path, leftAtMs }) =>
    guilds[path.includes("/999/") ? 1 : 0](leftAtMs),
  );
  const create = (channel, delayMs) =>
    timed(() => discord.threads.create(channel, { name: "t" }), delayMs);
  const results = await outcomesOf([
    ...range(21, (index) => create(String(index + 1), index * 100)),
    create("999", 3000),
  ]);
  expect(endsOf(results)).toEqual([...Array(20).fill("ok"), "RateLimitError", "ok"]);
  expect(results.at(-1).ms).toBeLessThan(100);
});

test.each([
  ["a loose limit", counted(1000, 999, 1000)],
  ["no limit", {}],
])("where successes show %s and 429s a tight one, the limiter keeps to that", async (_, loose) => {
  const tight = windowOf(2, 1000, "tight");
  const { discord, requests } = onClock(({ leftAtMs }) => {
    const response = tight(leftAtMs);
    return response.ok ? respond(200, {}, loose) : response;
  });
  async function readInTurn() {
    for (let id = 1; id <= 20; id++) await discord.messages.get("1", String(id));
    return "ok";
  }
  expect(await outcomesOf([readInTurn()])).toEqual(["ok"]);
  expect(requests.filter(({ status }) => status === 429).length).toBeLessThanOrEqual(3);
});

test("reads made at once under a loose limit draw 429s only in the batch that left before the first", async () => {
  const tight = windowOf(2, 1000, "tight");
  const { discord, requests, timed } = onClock(({ leftAtMs }) => {
    const response = tight(leftAtMs);
    return response.ok ? respond(200, {}, counted(1000, 999, 1000)) : response;
  });
  const reads = range(40, (index) => timed(() => discord.messages.get("1", String(index + 1))));
  expect(endsOf(await outcomesOf(reads))).toEqual(Array(40).fill("ok"));
  const refused = requests.filter(({ status }) => status === 429);
  expect(refused.filter(({ leftAtMs }) => leftAtMs > refused[0].leftAtMs + TRIP_MS)).toEqual([]);
});

test("users' dead tokens are refused before the bot's own calls are", async () => {
  const { discord, requests, timed } = onClock(
    ({ headers }) => (headers.get("authorization").startsWith("Bearer") ? 401 : 200),
    { limits: { invalidBudget: 100 } },
  );
  const logIn = (index) =>
    timed(() => discord.users.get("1", { auth: { bearer: `dead-${index}` } }), index * 100);
  const reply = timed(() => discord.messages.create("1", { content: "hi" }), 20_000);
  const [own, ...users] = await outcomesOf([reply, ...range(150, logIn)]);
  expect(own.ended).toBe("ok");
  expect(endsOf(users).slice(90)).toEqual(Array(60).fill("invalid_budget_spent"));
  expect(requests).toHaveLength(90 + 1);
});
