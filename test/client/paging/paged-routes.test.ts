import { createClient, memoryStore } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test } from "vitest";
import { listen, reply } from "../scripted-server.ts";

/** Ids gain a digit half-way, and three items share each instant. */
const idOf = (n) => String(999_999_999_999_999_450n + BigInt(n));
const timeOf = (n) =>
  new Date(Math.floor(n / 3) * 500)
    .toISOString()
    .replace(/(\.000)?Z/, (_, whole) => (whole ? "+00:00" : "000+00:00"));

const byId = (n) => ({ id: idOf(n) });
const byUser = (n) => ({ user: byId(n) });
const byUserId = (n) => ({ id: "1", user_id: idOf(n) });
const pinned = (n) => ({ pinned_at: timeOf(n) });
const archived = (n) => ({ id: "1", thread_metadata: { archive_timestamp: timeOf(n) } });
const both = ["before", "after"];
const archive = {
  takes: ["before"],
  least: 2,
  most: 100,
  newest: true,
  field: "threads",
  hasMore: true,
};

/** From Discord's docs and spec, and not from the annotations that are on trial. */
const LISTS = {
  "auditLog.list": { takes: both, most: 100, newest: true, field: "audit_log_entries" },
  "bans.list": { takes: both, most: 1000, item: byUser },
  "entitlements.list": { takes: both, most: 100 },
  "guilds.list": { takes: both, most: 200 },
  "joinRequests.list": { takes: both, most: 100, newest: true, field: "guild_join_requests" },
  "members.list": { takes: ["after"], most: 1000, item: byUser },
  "messages.list": { takes: both, most: 100, newest: true },
  "messages.search": { takes: [], most: 25, field: "messages", wraps: true },
  "pins.list": { ...archive, least: 1, most: 50, field: "items", item: pinned, timed: true },
  "polls.listVoters": { takes: ["after"], most: 100, field: "users" },
  "reactions.list": { takes: ["after"], most: 100 },
  "scheduledEvents.listExceptionUsers": { takes: both, most: 100, item: byUserId },
  "scheduledEvents.listUsers": { takes: both, most: 100, item: byUserId },
  "subscriptions.list": { takes: both, most: 100, newest: true },
  "threads.listJoinedPrivateArchived": archive,
  "threads.listMembers": { takes: ["after"], most: 100, item: byUserId },
  "threads.listPrivateArchived": { ...archive, item: archived, timed: true },
  "threads.listPublicArchived": { ...archive, item: archived, timed: true },
  "threads.search": { takes: [], most: 25, field: "threads", hasMore: true },
};
const ALL = Array.from({ length: 1100 }, (_, n) => n);

/** Gives the items nearest to the cursor, in the list's own order. `before` wins over `after`. */
function serve({ least = 1, most, newest, field, hasMore, wraps, timed, item = byId }) {
  const place = (cursor) => (timed ? Date.parse(cursor) : BigInt(cursor));
  const places = ALL.map((n) => place((timed ? timeOf : idOf)(n)));
  return listen((request, response) => {
    const query = new URLSearchParams(request.url.split("?")[1]);
    const { before, after, offset = 0, limit } = Object.fromEntries(query);
    if (!(Number(limit) >= least && Number(limit) <= most)) return reply(400, {})(response);
    const backward = before !== undefined || (newest && after === undefined);
    const rest = ALL.slice(Number(offset)).filter((n) =>
      before ? places[n] < place(before) : !after || places[n] > place(after),
    );
    const page = (backward ? rest.slice(-Number(limit)) : rest.slice(0, Number(limit))).map((n) =>
      wraps ? [{ n, ...item(n) }] : { n, ...item(n) },
    );
    if (newest) page.reverse();
    const more = hasMore ? { has_more: rest.length > page.length } : { total_results: ALL.length };
    reply(200, field ? { [field]: page, ...more } : page)(response);
  });
}

async function walk(name, baseUrl, options = {}) {
  const [resource, verb] = name.split(".");
  const limits = { globalPerSecond: 10_000 };
  const client = createClient({ token: "token", baseUrl, limits, store: memoryStore() });
  const { all, route } = client[resource][verb];
  const items = [];
  for await (const item of all(...(route.path.match(/\{/g)?.map(() => "1") ?? []), options))
    items.push(item);
  return items;
}

test("these 19 lists can be walked, and no others", () => {
  const names = Object.entries(createClient({ baseUrl: "http://127.0.0.1:1" })).flatMap(
    ([resource, functions]) =>
      Object.keys(functions).flatMap((verb) => (functions[verb].all ? `${resource}.${verb}` : [])),
  );
  expect(new Set(names)).toEqual(new Set(Object.keys(LISTS)));
});

test.each(Object.entries(LISTS))("%s.all yields each item once, each way", async (name, list) => {
  const { baseUrl } = await serve(list);
  const numbers = async (options) => (await walk(name, baseUrl, options)).map(({ n }) => n);
  const whole = list.newest ? ALL.toReversed() : ALL;
  const [after, before] = [idOf(29), (list.timed ? timeOf : idOf)(1080)];

  expect(await numbers({})).toEqual(whole);
  for (const limit of [1, list.most + 1])
    expect(await numbers({ limit })).toEqual(whole.slice(0, limit));
  if (list.takes.includes("after")) expect(await numbers({ after })).toEqual(ALL.slice(30));
  if (list.takes.includes("before"))
    expect(await numbers({ before })).toEqual(ALL.slice(0, 1080).reverse());
  if (list.takes === both) expect(await numbers({ after, before })).toEqual(ALL.slice(30, 1080));
});

test.each(Object.keys(LISTS))("%s.all finds the one item of the fake's list", async (name) => {
  const fake = await createFakeDiscord({ store: false });
  onTestFinished(() => fake.close());
  fake.addMessage("1");
  expect(await walk(name, fake.baseUrl)).toEqual([expect.any(Object)]);
});
