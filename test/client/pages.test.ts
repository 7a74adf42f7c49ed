import { expect, test } from "vitest";
import { failure, reply, scripted } from "./scripted-server.ts";

const range = (from, to) =>
  Array.from({ length: Math.abs(to - from) + 1 }, (_, n) => from + n * Math.sign(to - from));

async function walk(name, answer, options) {
  const { discord, seen } = await scripted([
    (response, { url }) =>
      reply(200, answer(Object.fromEntries(new URLSearchParams(url.split("?")[1]))))(response),
  ]);
  const [resource, verb] = name.split(".");
  const ids = [];
  for await (const item of discord[resource][verb].all("1", options)) ids.push(Number(item.id));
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
  [{}, range(250, 1), ["limit=100", "before=151&limit=100", "before=51&limit=100"]],
  [
    { after: "3" },
    range(4, 250),
    ["after=3&limit=100", "after=103&limit=100", "after=203&limit=100"],
  ],
  [{ limit: 102 }, range(250, 149), ["limit=100", "before=151&limit=2"]],
  [{ before: "5" }, range(4, 1), ["before=5&limit=100"]],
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

test("a server that ignores the cursor cannot make the walk loop", async () => {
  expect((await walk("messages.list", () => messages({ limit: 100 }))).ids).toEqual(
    range(250, 151),
  );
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
