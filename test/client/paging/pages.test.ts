import { snowflakeAt } from "routecord";
import { describe, expect, test } from "vitest";
import { failure, reply, scripted } from "../scripted-server.ts";

const range = (from, to) =>
  Array.from({ length: Math.abs(to - from) + 1 }, (_, n) => from + n * Math.sign(to - from));

async function walk(name, answer, options, onItem) {
  const { discord, seen } = await scripted([
    (response, { url }) =>
      reply(200, answer(Object.fromEntries(new URLSearchParams(url.split("?")[1]))))(response),
  ]);
  const [resource, verb] = name.split(".");
  const ids = [];
  try {
    for await (const item of discord[resource][verb].all("1", options)) {
      ids.push(Number(item.id));
      onItem?.(ids.at(-1));
    }
  } catch (error) {
    throw Object.assign(error, { ids, requests: seen.length });
  }
  return { ids, queries: seen.map(({ url }) => url.split("?")[1]) };
}

/** Ids 1 to 250, newest first within a page whichever way it is asked for. */
function messages({ before = 999, after, limit }) {
  const ids = after
    ? range(1, 250)
        .filter((id) => id > after)
        .slice(0, limit)
        .reverse()
    : range(250, 1)
        .filter((id) => id < before)
        .slice(0, limit);
  return ids.map((id) => ({ id: String(id) }));
}

test.each([
  [{}, range(250, 1), ["limit=100", ...[151, 51, 1].map((id) => `before=${id}&limit=100`)]],
  [{ after: "3" }, range(4, 250), [3, 103, 203, 250].map((id) => `after=${id}&limit=100`)],
  [{ limit: 102 }, range(250, 149), ["limit=100", "before=151&limit=2"]],
  [{ before: "5" }, range(4, 1), ["before=5&limit=100", "before=1&limit=100"]],
  [{ after: "3", before: "106" }, range(4, 105), ["after=3&limit=100", "after=103&limit=100"]],
  [{ limit: 0 }, [], []],
])("%j yields each item once, in order, from the largest pages", async (options, ids, queries) => {
  const walked = await walk("messages.list", messages, options);
  expect(walked.ids).toEqual(ids);
  expect(walked.queries.map((query) => query.split("&").sort().join("&"))).toEqual(queries);
});

test("a page is fetched only when it is needed", async () => {
  const { discord, seen } = await scripted([reply(200, messages({ limit: 100 }))]);
  const items = discord.messages.list.all("1");
  expect(seen).toHaveLength(0);
  for await (const { id } of items) if (id === "151") break;
  expect(seen).toHaveLength(1);
});

test("a short page is not the end", async () => {
  const filtered = (query) => messages(query).filter(({ id }) => id % 10 !== 0);
  const shown = range(250, 1).filter((id) => id % 10 !== 0);
  expect((await walk("messages.list", filtered)).ids).toEqual(shown);
  expect((await walk("messages.list", filtered, { after: "0" })).ids).toEqual(shown.toReversed());
});

test.each([
  ["messages.list", { after: "3", before: new Date() }, "before"],
  ["messages.list", { after: "3", before: "yesterday" }, "before"],
  ["messages.list", { after: "3", before: 2 ** 60 }, "before"],
  ["messages.list", { after: new Date() }, "after"],
  ["messages.list", { after: Date.now() }, "after"],
  ["messages.list", { before: "1760000000" }, "before"],
  ["messages.list", 50, "options"],
  ["messages.list", "1400000000000000123", "options"],
  ["messages.list", { before: "" }, "before"],
  ["messages.list", { searchParams: { before: "5" } }, "before"],
  ["messages.list", { searchParams: new URLSearchParams("limit=5") }, "limit"],
  ["members.list", { before: "5" }, "before"],
  ["pins.list", { after: "2024-01-01" }, "after"],
  ["pins.list", { before: "1400000000000000123" }, "before"],
  ["pins.list", { before: new Date(NaN) }, "before"],
])("%s refuses a bound that it could not keep: case %#", async (name, options, argument) => {
  const error = await failure(walk(name, messages, options));
  expect(error).toMatchObject({ name: "ArgumentError", argument, requests: 0 });
});

test.each([[7], [7n], ["007"]])("the bound %o is the id 7", async (before) => {
  expect((await walk("messages.list", messages, { after: 3, before })).ids).toEqual([4, 5, 6]);
});

test("a Date bounds a list of timestamps, whatever their spelling", async () => {
  const times = ["02.000001+00:00", "01.999999+00:00", "01.999998+00:00", "01+00:00"];
  const items = times.map((time, id) => ({ id, pinned_at: `2024-01-01T00:00:${time}` }));
  const before = new Date("2024-01-01T00:00:02Z");
  const { ids } = await walk("pins.list", () => ({ items, has_more: false }), { before });
  expect(ids).toEqual([1, 2, 3]);
});

describe("a walk that cannot reach the end yields what it can, and then rejects", () => {
  const pin = (id, second = id) => ({ id, pinned_at: new Date(second * 1000).toISOString() });
  const tied = ({ before, limit }) =>
    before
      ? { items: [], has_more: false }
      : { items: range(1, limit).map((id) => pin(id, 5)), has_more: true };
  const runsDry = ({ before }) => ({ items: before ? [] : [pin(1)], has_more: true });

  test.each([
    ["the same page came again", "messages.list", ({ limit }) => messages({ limit }), 100],
    ["says that more follow", "pins.list", runsDry, 1],
    ["more items share one time", "pins.list", tied, 50],
    ["an item lacks the field", "messages.list", () => [{}], 1],
    ["held no list", "messages.list", () => ({ id: "1" }), 0],
  ])("where %s", async (why, name, answer, count) => {
    const error = await failure(walk(name, answer));
    expect(error.name).toBe("IncompleteListError");
    expect(error.message).toContain(why);
    expect(error.ids).toHaveLength(count);
  });

  test("unless the limit was reached first", async () => {
    expect((await walk("pins.list", tied, { limit: 50 })).ids).toHaveLength(50);
  });
});

describe("reviewed join requests", () => {
  /** Reviewed in another order than they were made, two at a time. */
  const requests = range(1, 250).map((n) => ({
    id: String((n * 37) % 251),
    reviewed_at: new Date(1.7e12 + Math.floor(n / 2)).toISOString(),
  }));
  const list =
    (placeOf) =>
    ({ before = 2n ** 64n, after, limit }) => {
      const sorted = requests.toSorted((a, b) => Number(placeOf(b) - placeOf(a)));
      const page = after
        ? sorted.filter((one) => placeOf(one) > BigInt(after)).slice(-limit)
        : sorted.filter((one) => placeOf(one) < BigInt(before)).slice(0, limit);
      return { guild_join_requests: page, total: requests.length };
    };
  const byReview = list((one) => BigInt(snowflakeAt(new Date(one.reviewed_at))) + BigInt(one.id));

  test.each([{}, { after: "0" }])("are paged by the time of review: %j", async (bound) => {
    const { ids } = await walk("joinRequests.list", byReview, { status: "APPROVED", ...bound });
    expect(ids.toSorted((a, b) => a - b)).toEqual(range(1, 250));
  });

  test("are counted, so that paging by the wrong key cannot pass for the whole list", async () => {
    const error = await failure(walk("joinRequests.list", byReview, { status: "SUBMITTED" }));
    expect(error.message).toContain("Discord counts 250 items, but sent 100");
  });
});

test("audit log entries gain their users from their own page", async () => {
  const users = [{ id: "7" }, { id: "8" }];
  const audit_log_entries = [
    { id: "2", user_id: "7", target_id: "8" },
    { id: "1", user_id: null, target_id: "9" },
  ];
  const { discord } = await scripted([reply(200, { audit_log_entries, users }), reply(200, {})]);
  const entries = [];
  for await (const entry of discord.auditLog.list.all("1")) entries.push(entry);
  expect(entries).toStrictEqual([
    { ...audit_log_entries[0], user: users[0], target_user: users[1] },
    audit_log_entries[1],
  ]);
});

test("timestamps that tie across a page's edge lose nothing", async () => {
  const pins = range(201, 1).map((id) => ({
    id,
    pinned_at: new Date(Math.floor(id / 3) * 1000).toISOString(),
  }));
  const { ids } = await walk("pins.list", ({ before = "9", limit }) => {
    const older = pins.filter((pin) => pin.pinned_at < before);
    return { items: older.slice(0, limit), has_more: older.length > limit };
  });
  expect(ids).toEqual(range(201, 1));
});

/** Results 26 to 50 are hidden, and a new one pushes the later pages down by one. */
function results({ offset }) {
  const first = Number(offset) + (offset > 50 ? 0 : 1);
  const ids = range(first, first + 24).filter((id) => id <= 25 || (id > 50 && id <= 87));
  return { total_results: 88, messages: ids.map((id) => [{ id }]) };
}

test("a short search page is not the end, and shifted results come once", async () => {
  expect((await walk("messages.search", results)).ids).toEqual([...range(1, 25), ...range(51, 87)]);
});

test.each([
  ["messages.search", "messages"],
  ["threads.search", "threads"],
])("%s skips nothing while its results are deleted", async (name, field) => {
  const kept = new Set(range(1, 120));
  const search = ({ offset, limit }) => ({
    [field]: [...kept].splice(offset, limit).map((id) => ({ id })),
    total_results: kept.size,
    has_more: kept.size > Number(offset) + Number(limit),
  });
  const { ids } = await walk(name, search, {}, (id) => id % 3 && kept.delete(id));
  expect(ids).toEqual(range(1, 120));
});

test("a total that wavers cannot make a search loop", async () => {
  const search = ({ offset }) => ({
    messages: range(1, 60)
      .splice(offset, 25)
      .map((id) => [{ id }]),
    total_results: offset > 0 ? 60 : 90,
  });
  expect((await walk("messages.search", search)).ids).toEqual(range(1, 60));
});

test("a search that Discord cuts off says so, unless the limit was reached first", async () => {
  const many = () => ({ ...results({ offset: 0 }), total_results: 20_000 });
  const search = (options) => walk("messages.search", many, { offset: 9975, ...options });
  expect((await failure(search())).message).toContain("more results remain");
  expect((await search({ limit: 25 })).ids).toEqual(range(1, 25));
});

test("around cannot be paged", async () => {
  expect((await failure(walk("messages.list", messages, { around: "5" }))).argument).toBe("around");
});

test("no page asks for one item, which the lists of archived threads refuse", async () => {
  expect(await walk("messages.list", messages, { limit: 101 })).toEqual({
    ids: range(250, 150),
    queries: ["limit=100", "limit=2&before=151"],
  });
});

test("after holds on a list that comes unpaged, as thread members do", async () => {
  const everyone = () => messages({ limit: 999 }).map(({ id }) => ({ id, user_id: id }));
  const { ids } = await walk("threads.listMembers", everyone, { after: "200" });
  expect(ids).toEqual(range(201, 250));
});

test.each([99, 100, 101])(
  "%i thread members that come unpaged are the whole list",
  async (count) => {
    const everyone = () => range(1, count).map((id) => ({ id, user_id: String(id) }));
    expect((await walk("threads.listMembers", everyone)).ids).toEqual(range(1, count));
  },
);
