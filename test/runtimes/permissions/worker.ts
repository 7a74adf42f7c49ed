import { createClient } from "routecord";
import { explainDenial, outranks, permissionsOf } from "routecord/permissions";

export async function permissions({ baseUrl, guildId, channelId, botId }) {
  const discord = createClient({ token: "t", baseUrl });
  const guild = await discord.guilds.get(guildId);
  const bot = await discord.members.get(guildId, botId);
  const error = await discord.messages.create(channelId, { content: "hi" }).catch((no) => no);
  return {
    bits: String(permissionsOf(guild, bot, await discord.channels.get(channelId))),
    outranks: guild.roles.filter((role) => outranks(guild, bot, role)).map(({ name }) => name),
    needs: error.needs.usually,
    denial: await explainDenial(discord, error),
  };
}

export default {
  async fetch(request) {
    const given = JSON.parse(new URL(request.url).searchParams.get("given"));
    return Response.json(await permissions(given));
  },
};
