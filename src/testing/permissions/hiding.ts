// What a successful answer leaves out, or says otherwise, because of the bot's permissions.
import { Permission } from "../../../generated/values/constants.ts";
import { fieldsOf, objectsOf, textOf, type Fields } from "../api/fields.ts";
import type { Context } from "../store/context.ts";
import { botHas, isShown } from "./access.ts";

type Hide = (result: unknown, context: Context) => unknown;

function visible(list: unknown, field: string, { store, call }: Context): Fields[] {
  return objectsOf(list).filter((item) => isShown(store, textOf(item[field]), call.arrivedAtMs));
}

const threads: Hide = (result, context) => ({
  ...fieldsOf(result),
  threads: visible(fieldsOf(result).threads, "id", context),
  members: visible(fieldsOf(result).members, "id", context),
});

/** resources/emoji, sticker and soundboard: who made one is shown only to those who make them. */
const makers: Hide = (result, { store, params, call }) => {
  const place = { guildId: params.guild_id!, nowMs: call.arrivedAtMs };
  const bits = [Permission.CreateGuildExpressions, Permission.ManageGuildExpressions];
  if (bits.some((bit) => botHas(store, bit, place))) return result;
  const hide = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(hide);
    const { items, ...fields } = fieldsOf(value);
    return items ? { items: hide(items) } : { ...fields, user: undefined };
  };
  return hide(result);
};

export const HIDING: Record<string, Hide> = {
  "GET /guilds/{}/channels": (result, context) => visible(result, "id", context),
  "GET /guilds/{}/threads/active": threads,
  "GET /channels/{}/threads/active": threads,
  "GET /guilds/{}/scheduled-events": (result, context) => visible(result, "channel_id", context),
  "GET /guilds/{}/emojis": makers,
  "GET /guilds/{}/emojis/{}": makers,
  "GET /guilds/{}/stickers": makers,
  "GET /guilds/{}/stickers/{}": makers,
  "GET /guilds/{}/soundboard-sounds": makers,
  "GET /guilds/{}/soundboard-sounds/{}": makers,
};

/** A list of messages or pins, as it is without Read Message History. */
export function emptied(result: unknown): unknown {
  return Array.isArray(result) ? [] : { items: [], has_more: false };
}
