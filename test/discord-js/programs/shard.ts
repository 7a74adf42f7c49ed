// One shard of a bot. It makes its share of a job, and then ends without being told to.
import "../../own-sockets-only.ts";
import { Client, Routes } from "discord.js";
import { attach } from "routecord/discord.js";
import { redisStore } from "routecord/redis";

const { api, redisUrl, guildId, roleId, memberIds, channelIds, gate } = JSON.parse(
  process.argv[2]!,
);
const client = new Client({ intents: [], rest: { api } });
attach(client, redisUrl ? { store: redisStore({ url: redisUrl }) } : {});
client.rest.setToken("one.shared.token");

await fetch(gate);
await Promise.all([
  ...memberIds.map((id) => client.rest.put(Routes.guildMemberRole(guildId, id, roleId))),
  ...channelIds.map((id) => client.rest.get(Routes.channel(id))),
]);
await client.destroy();
