import { expect, test } from "vitest";
import { api, failure, reply, scripted } from "./scripted-server.ts";

const range = (from, to) =>
  Array.from({ length: Math.abs(to - from) + 1 }, (_, n) => from + n * Math.sign(to - from));

async function walk(paging, answer, options) {
  const { pages, seen } = await scripted([
    (response, { url }) =>
      reply(200, answer(Object.fromEntries(new URLSearchParams(url.split("?")[1]))))(response),
  ]);
  const ids = [];
  for await (const item of pages({ ...api.list, wire: { paging } }, ["1"], options))
    ids.push(Number(item.id));
  return { ids, queries: seen.map(({ url }) => url.split("?")[1]) };
}

/** Ids 1 to 25, newest first within a page whichever way it is asked for, as messages are. */
function messages({ before = 99, after, limit }) {
  const ids = after
    ? range(1, 25)
        .filter((id) => id > after)
        .slice(0, limit)
        .reverse()
    : range(25, 1)
        .filter((id) => id < before)
        .slice(0, limit);
  return ids.map((id) => ({ id: String(id) }));
}
const both = { by: ["before", "after"], size: 10 };

test.each([
  [{}, range(25, 1), ["limit=10", "before=16&limit=10", "before=6&limit=10"]],
  [{ after: "3" }, range(4, 25), ["after=3&limit=10", "after=13&limit=10", "after=23&limit=10"]],
  [{ limit: 12 }, range(25, 14), ["limit=10", "before=16&limit=2"]],
  [{ before: "5" }, range(4, 1), ["before=5&limit=10"]],
  [{ after: "3", before: "16" }, range(4, 15), ["after=3&limit=10", "after=13&limit=10"]],
  [{ limit: 0 }, [], []],
])("%j yields each item once, in order, from the largest pages", async (options, ids, queries) => {
  const walked = await walk(both, messages, options);
  expect(walked.ids).toEqual(ids);
  expect(walked.queries.map((query) => query.split("&").sort().join("&"))).toEqual(queries);
});

test("a page is fetched only when it is needed", async () => {
  const { pages, seen } = await scripted([reply(200, messages({ limit: 10 }))]);
  const items = pages({ ...api.list, wire: { paging: both } }, ["1"]);
  expect(seen).toHaveLength(0);
  for await (const { id } of items) if (id === "16") break;
  expect(seen).toHaveLength(1);
});

test("a server that ignores the cursor cannot make the walk loop", async () => {
  expect((await walk(both, () => messages({ limit: 10 }))).ids).toEqual(range(25, 16));
});

test("timestamps that tie across a page's edge lose nothing", async () => {
  const pins = range(20, 1).map((id) => ({
    id,
    pin: { at: new Date(Math.floor(id / 3) * 1000).toISOString() },
  }));
  const paging = { by: ["before"], size: 5, items: "items", cursor: "pin.at", more: "has_more" };
  const { ids } = await walk(paging, ({ before = "9", limit }) => {
    const older = pins.filter(({ pin }) => pin.at < before);
    return { items: older.slice(0, limit), has_more: older.length > limit };
  });
  expect(ids).toEqual(range(20, 1));
});

const search = { by: ["offset"], size: 5, items: "messages", more: "total" };
/** Results 6 to 10 are hidden, and a new one pushes the later pages down by one. */
function results({ offset }) {
  const first = Number(offset) + (offset > 10 ? 0 : 1);
  const ids = range(first, first + 4).filter((id) => id <= 5 || (id > 10 && id <= 17));
  return { total: 18, messages: ids.map((id) => [{ id }]) };
}

test("a short search page is not the end, and shifted results come once", async () => {
  expect((await walk(search, results)).ids).toEqual([...range(1, 5), ...range(11, 17)]);
});

test("a search that Discord cuts off says so, unless the limit was reached first", async () => {
  const capped = { ...search, maxOffset: 0 };
  expect((await failure(walk(capped, results))).message).toContain("more results remain");
  expect((await walk(capped, results, { limit: 5 })).ids).toEqual(range(1, 5));
});

test("around cannot be paged", async () => {
  expect((await failure(walk(both, messages, { around: "5" }))).argument).toBe("around");
});

test("no page asks for one item, which the lists of archived threads refuse", async () => {
  expect(await walk(both, messages, { limit: 11 })).toEqual({
    ids: range(25, 15),
    queries: ["limit=10", "limit=2&before=16"],
  });
});

test("after holds on a list that comes unpaged, as thread members do", async () => {
  const everyone = () => messages({ limit: 99 });
  const { ids } = await walk({ by: ["after"], size: 10 }, everyone, { after: "20" });
  expect(ids).toEqual(range(21, 25));
});
