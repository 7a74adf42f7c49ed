import { Permission } from "routecord";
import { startBot } from "../testing/bot.ts";

export const TALK = Permission.ViewChannel | Permission.SendMessages;

export const allow = (id, bits, type = 0) => ({ id, type, allow: String(bits), deny: "0" });
export const deny = (id, bits, type = 0) => ({ id, type, allow: "0", deny: String(bits) });

/** A fake that checks permissions, and a guild in it. `seedOf` gets the ids that overwrites need. */
export async function startGuild(botPermissions, seedOf = (_ids) => ({}), options = {}) {
  const started = await startBot({ permissions: true, ...options });
  const { fake } = started;
  const ids = { everyone: fake.id(), role: fake.id(), channel: fake.id(), bot: fake.botId };
  const guild = fake.addGuild({ id: ids.everyone, botPermissions, ...seedOf(ids) });
  return { ...started, guild, ids };
}
