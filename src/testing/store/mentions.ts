// "Allowed Mentions Object" in resources/message
import { componentsIn } from "../api/components.ts";
import { CHANNEL } from "../api/constants.ts";
import { fieldsOf, idsOf, textOf, type Fields } from "../api/fields.ts";
import { referencedBy } from "./notices.ts";
import type { Store } from "./store.ts";

const EVERYTHING = { parse: ["users", "roles", "everyone"], replied_user: true };
const NOBODY = { mentions: [], mention_roles: [], mention_everyone: false };

/** Whom a message mentions in its content and text displays, as its `allowed_mentions` permits. */
export function mentionsOf(message: Fields, store: Store): Fields {
  const displays = message.components
    ? componentsIn(message).map(({ component }) => component)
    : [];
  const text = [message, ...displays].map(({ content }) => textOf(content)).join("\n");
  const referenced = referencedBy(store, message)?.value ?? message.referenced_message;
  if (!text.includes("@") && !referenced) return NOBODY;
  const allowed = fieldsOf(message.allowed_mentions ?? EVERYTHING);
  const parsed = idsOf(allowed.parse);
  const idsIn = (kind: string, pattern: RegExp): string[] =>
    [...new Set(text.matchAll(pattern).map(([, id]) => id!))].filter(
      (id) => parsed.includes(kind) || idsOf(allowed[kind]).includes(id),
    );

  const users = idsIn("users", /<@!?(\d+)>/g)
    .filter((id) => !store.lacks("user", [id]))
    .map((id) => store.get("user", [id]).value);
  const replied = allowed.replied_user && fieldsOf(referenced).author;
  if (replied && !users.some(({ id }) => id === fieldsOf(replied).id))
    users.push(fieldsOf(replied));

  const channel = store.find("channel", [textOf(message.channel_id)])?.value;
  const inGuild = channel?.type !== CHANNEL.dm;
  const guildId = textOf(channel?.guild_id) || store.homeGuildId;
  return {
    mentions: users,
    mention_roles: idsIn("roles", /<@&(\d+)>/g).filter(
      (id) => inGuild && !store.lacks("role", [guildId, id]),
    ),
    mention_everyone: inGuild && parsed.includes("everyone") && /@(everyone|here)/.test(text),
  };
}
