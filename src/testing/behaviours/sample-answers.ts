import type { Shape } from "../../route-index/schemas.ts";
import { content, empty, json, type Answer } from "../api/answer.ts";
import type { Call } from "../api/call.ts";
import type { KnownRoute } from "../api/catalog.ts";
import { type Fields, isFields } from "../api/fields.ts";
import type { KnownIds } from "../api/samples.ts";
import type { World } from "../store/world.ts";

/** One transparent pixel. */
const PNG = Uint8Array.fromBase64(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=",
);

/** The route's result, with `given` in it and the ids of the path. */
export function sampleResult(world: World, route: KnownRoute, call: Call, given: unknown): unknown {
  const { result, params } = route.operation;
  if (!result) return given;
  const ids: KnownIds = { application: world.botId };
  if (route.path.includes("/@me"))
    ids.user = world.credentials.grantOf(call)?.userId ?? world.botId;
  params.forEach(({ shape }, position) => {
    const value = call.params[route.placeholders[position]!.name]!;
    if (shape.kind === "id" && shape.of && /^\d+$/.test(value)) ids[shape.of] = value;
  });
  const certain = certainFields(world, route, call, ids);
  const echo = (item: unknown): unknown =>
    isFields(item) ? { ...call.params, ...certain, ...item } : item;
  return world.samples.fill(result, Array.isArray(given) ? given.map(echo) : echo(given), ids);
}

/** Samples of the optional fields that the result's type promises to this call. */
function certainFields({ samples }: World, route: KnownRoute, call: Call, ids: KnownIds): Fields {
  const { result, resultHas } = route.operation;
  if (!result || !resultHas || (resultHas.when && !call.query[resultHas.when])) return {};
  let shape = samples.resolve(result.kind === "array" ? result.items : result);
  if (shape.kind === "union") shape = samples.resolve(shape.members.at(-1)!);
  const fields = Object.entries(shape.kind === "object" ? shape.fields : {});
  return Object.fromEntries(
    fields
      .filter(([name]) => resultHas.fields.includes(name))
      .map(([name, field]) => [name, samples.fill(notNull(field), undefined, ids, name)]),
  );
}

function notNull(shape: Shape): Shape {
  const { nullable: _, ...rest } = shape;
  return rest;
}

/** The answer of a route with no behaviour of its own. */
export function sampleAnswer(world: World, route: KnownRoute, call: Call): Answer {
  const { result, resultOptional, wire } = route.operation;
  const { strict } = world.store;
  if (wire?.result === "bytes") return content("image/png", PNG);
  if (wire?.result === "text") {
    const isSlack = route.method === "POST";
    const rows = strict ? "" : `${world.botId}\n`;
    return isSlack ? content("text/plain", "ok") : content("text/csv", `user_id\n${rows}`);
  }
  if (!result || (typeof resultOptional === "object" && !call.query[resultOptional.unless])) {
    return empty();
  }
  const { body, query } = call;
  // A list has one item, and nothing beyond it, so that paging ends.
  const isLater = query.before ?? (Number(query.after) || query.offset);
  const items = strict || isLater ? [] : [{}];
  const shape = world.samples.resolve(result);
  if (shape.kind === "array") {
    return json(sampleResult(world, route, call, Array.isArray(body) ? body : items));
  }
  const { items: field, by } = wire?.paging ?? {};
  if (!field) return json(sampleResult(world, route, call, isFields(body) ? body : {}));
  // A thread is not the path's channel, and message search wraps each result in an array.
  const thread = { id: world.nextId(), parent_id: call.params.channel_id };
  const page = items.map((item) => ({ threads: thread, messages: [item] })[field] ?? item);
  const total = by?.[0] === "offset" ? { total_results: strict ? 0 : 1 } : {};
  return json(sampleResult(world, route, call, { [field]: page, ...total }));
}
