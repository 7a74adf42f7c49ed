import { createClient, memoryStore } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test } from "vitest";
import { endpoints } from "../../generated/endpoints.ts";
import { listen, reply } from "./scripted-server.ts";

const names = Object.entries(createClient({ baseUrl: "http://127.0.0.1:1" })).flatMap(
  ([resource, functions]) =>
    Object.keys(functions).flatMap((verb) => (functions[verb].all ? [[resource, verb]] : [])),
);
const TOTAL = 1100;
const timeOf = (n) => new Date(n * 1000).toISOString();

/** An item with a cursor in each place where some list keeps it. */
function itemOf(n) {
  const id = String(n);
  return {
    n,
    id,
    user_id: id,
    user: { id },
    pinned_at: timeOf(n),
    thread_metadata: { archive_timestamp: timeOf(n) },
  };
}

test("all 19 lists can be walked", () => expect(names).toHaveLength(19));

test.each(names)("%s.%s.all yields each item once", async (resource, verb) => {
  const all = Array.from({ length: TOTAL }, (_, n) => itemOf(n + 1));
  const { baseUrl } = await listen((request, response) => {
    const {
      before,
      after,
      offset = 0,
      limit,
    } = Object.fromEntries(new URLSearchParams(request.url.split("?")[1]));
    const isBefore = ({ n }) => !before || (before.includes("T") ? timeOf(n) < before : n < before);
    const rest =
      !after && paging.by[0] === "before"
        ? all.filter(isBefore).reverse()
        : all.slice(after ?? offset);
    const page = rest.slice(0, limit);
    const more = paging.more === "has_more" ? rest.length > limit : TOTAL;
    reply(200, paging.items ? { [paging.items]: page, [paging.more]: more } : page)(response);
  });
  const list = createClient({ token: "token", baseUrl, store: memoryStore() })[resource][verb];
  const { paging } = endpoints.find(({ route }) => route === list.route).wire;
  const params = list.route.path.match(/\{/g)?.map(() => "1") ?? [];
  const seen = [];
  for await (const { n } of list.all(...params)) seen.push(n);
  expect(paging.by[0] === "before" ? seen.reverse() : seen).toEqual(all.map(({ n }) => n));
});

test.each(names)("%s.%s.all finds the one item of the fake's list", async (resource, verb) => {
  const fake = await createFakeDiscord();
  onTestFinished(() => fake.close());
  fake.addMessage("1");
  const list = createClient({ token: "token", baseUrl: fake.baseUrl })[resource][verb];
  const seen = [];
  for await (const item of list.all(...(list.route.path.match(/\{/g)?.map(() => "1") ?? [])))
    seen.push(item);
  expect(seen).toEqual([expect.any(Object)]);
});
