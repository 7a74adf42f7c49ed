// Gives a role to every member who lacks it, from several processes that share limits in Redis.
//   DISCORD_TOKEN=… REDIS_URL=redis://… node examples/bulk-role.ts GUILD_ID ROLE_ID [PROCESSES]
import { fork } from "node:child_process";
import { once } from "node:events";
import { createClient, DiscordError, ErrorCode, GuildId, RoleId, type UserId } from "routecord";
import { redisStore } from "routecord/redis";

const { DISCORD_TOKEN, DISCORD_BASE_URL, REDIS_URL } = process.env;
const [guild, role, count = "3"] = process.argv.slice(2);
if (!DISCORD_TOKEN || !REDIS_URL || !guild || !role || !/^[1-9]\d?$/.test(count)) {
  console.error("Usage: DISCORD_TOKEN=… REDIS_URL=… bulk-role.ts GUILD_ID ROLE_ID [PROCESSES]");
  process.exit(2);
}

const guildId = GuildId(guild);
const roleId = RoleId(role);
const store = redisStore({ url: REDIS_URL });
const discord = createClient({ token: DISCORD_TOKEN, baseUrl: DISCORD_BASE_URL, store });

async function coordinate(processes: number): Promise<void> {
  const lacking: UserId[] = [];
  for await (const { user, roles } of discord.members.list.all(guildId)) {
    if (!roles.includes(roleId)) lacking.push(user.id);
  }
  const exits = Array.from({ length: processes }, (_, worker) => {
    const child = fork(new URL(import.meta.url), [guildId, roleId, "1", "--worker"]);
    child.send(lacking.filter((_, position) => position % processes === worker));
    return once(child, "exit");
  });
  if ((await Promise.all(exits)).some(([code]) => code !== 0)) process.exitCode = 1;
}

async function work(userIds: UserId[]): Promise<void> {
  let added = 0;
  let left = 0;
  const queue = userIds.values();
  // A few at a time is enough to fill the bucket, and a missing permission then fails only a few.
  const loops = Array.from({ length: 10 }, async () => {
    for (const userId of queue) {
      try {
        await discord.members.addRole(guildId, userId, roleId, { reason: "Bulk role job" });
        added++;
      } catch (error) {
        if (!(error instanceof DiscordError && error.code === ErrorCode.UnknownMember)) throw error;
        left++;
      }
    }
  });
  await Promise.all(loops);
  console.log(`Process ${process.pid}: ${added} added, ${left} had left`);
}

try {
  if (process.argv.includes("--worker")) await work((await once(process, "message"))[0]);
  else await coordinate(Number(count));
} finally {
  // Hands this process's share of the global limit back at once.
  await discord.close();
}
