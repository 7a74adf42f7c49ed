// With `strict`, every id in a path must name something that was seeded or created. So must
// the channels and stickers that a body names in its own fields.
import type { Shape } from "../../route-index/schemas.ts";
import { empty, json, type Answer } from "../api/answer.ts";
import { fieldsOf, idsOf, objectsOf, textOf } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import type { Context } from "../store/context.ts";
import { idsIn } from "../store/resources.ts";
import type { Kind, Store } from "../store/store.ts";
import { sampleAnswer, sampleResult } from "./sample-answers.ts";

/** The stored kinds that a path may name without its behaviour reading them, by collection. */
const STORED: Record<string, Kind | undefined> = {
  members: "member",
  invites: "invite",
  commands: "command",
  "scheduled-events": "scheduledEvent",
};

/** The collections that are not stored: Discord's code for an unknown item, and its id's field. */
const UNSTORED: Record<string, [code: number, name?: string, idField?: string] | undefined> = {
  "activity-instances": [0],
  assets: [10021, "Asset"],
  entitlements: [10029, "Entitlement"],
  exceptions: [0, "", "event_exception_id"],
  integrations: [10005, "Integration"],
  listings: [10028, "Store Listing"],
  lobbies: [10031, "Lobby"],
  requests: [0],
  rules: [0],
  skus: [10027, "SKU"],
  "soundboard-sounds": [10097, "Sound", "sound_id"],
  "stage-instances": [10067, "Stage Instance", "channel_id"],
  "sticker-packs": [10061, "Sticker Pack"],
  stickers: [10060, "Sticker"],
  subscriptions: [0],
  templates: [10057, "Guild Template", "code"],
  "voice-states": [10065, "Voice State"],
  "widget-configs": [0],
};

export function requireKnownIds(context: Context): void {
  const { world, store, route, call, params } = context;
  const segments = route.path.split("/");
  for (const { name, at } of route.placeholders) {
    const [collection, id] = [segments[at - 1]!, params[name]!];
    const isLast = at === segments.length - 1;
    const kind = STORED[collection];
    if (UNSTORED[collection]) {
      requireUnstored(store, collection, id);
    } else if (
      kind &&
      (params.guild_id || kind !== "member") &&
      !(isLast && call.method === "PUT")
    ) {
      store.refuseIfLacking(kind, idsIn(params, kind, store));
    } else if (name.startsWith("user_id")) {
      store.refuseIfLacking("user", [id]);
    } else if (name === "application_id" && id !== store.botId) {
      refuse(404, 10002, "Unknown Application");
    } else if (name === "webhook_id" && !call.interaction) {
      store.refuseIfLacking("webhook", [id]);
    } else if (name.endsWith("_token") && call.interaction && !world.interactions.get(id)) {
      if (name === "webhook_token") refuse(404, 10015, "Unknown Webhook");
      refuse(404, 10062, "Unknown interaction");
    } else if (name === "overwrite_id" || name === "forum_tag_id") {
      requireChannelEntry(context, name, id);
    }
  }
  if (route.operation.body) requireInBody(context, route.operation.body, context.body);
}

/** Discord passes over some unknown ids, such as a bulk ban's users and those in nested objects. */
function requireInBody(context: Context, given: Shape, value: unknown, isTop = true): void {
  const { world, store } = context;
  const shape = world.samples.resolve(given);
  if (shape.kind === "union") {
    for (const member of shape.members) requireInBody(context, member, value, isTop);
  } else if (shape.kind === "object" && isTop) {
    for (const [name, field] of Object.entries(shape.fields))
      requireInBody(context, field, fieldsOf(value)[name], false);
  } else if (shape.kind === "array") {
    for (const id of idsOf(value)) requireInBody(context, shape.items, id, false);
  } else if (shape.kind === "id" && typeof value === "string") {
    if (shape.of === "channel") store.refuseIfLacking("channel", [value]);
    if (shape.of === "sticker") requireUnstored(store, "stickers", value);
  }
}

function requireUnstored(store: Store, collection: string, id: string): void {
  const [code, what] = UNSTORED[collection]!;
  if (!store.find("other", [collection, id]))
    refuse(404, code, what ? `Unknown ${what}` : "404: Not Found");
}

/** An overwrite is set for a role or a user, and a forum tag is one of its channel's. */
function requireChannelEntry({ store, params }: Context, name: string, id: string): void {
  const { guild_id, available_tags } = store.get("channel", [params.channel_id!]).value;
  if (name === "forum_tag_id") {
    if (!objectsOf(available_tags).some((tag) => tag.id === id)) refuse(404, 10087, "Unknown Tag");
  } else if (store.lacks("role", [textOf(guild_id), id]) && store.lacks("user", [id])) {
    refuse(404, 10009, "Unknown Overwrite");
  }
}

/** Answers a route with no behaviour. What it creates is kept by its id, though never listed. */
export function answerUnstored({ world, store, route, call, params, body }: Context): Answer {
  const [parent = "", last = ""] = route.path.split("/").slice(-2);
  const creates = UNSTORED[last];
  if (creates && call.method !== "GET" && route.operation.result) {
    const [, , idField = "id"] = creates;
    const value = sampleResult(world, route, call, { [idField]: store.nextId(), ...body });
    store.add("other", [last, textOf(fieldsOf(value)[idField])], fieldsOf(value));
    return json(value);
  }
  const row = store.find("other", [parent, params[last.slice(1, -1)] ?? ""]);
  if (!row) return sampleAnswer(world, route, call);
  const { value } = store.update(row, body);
  if (call.method === "DELETE") store.delete("other", row.ids);
  return route.operation.result ? json(sampleResult(world, route, call, value)) : empty();
}
