// Welcomes new members to a guild, against a fake Discord that enforces rate limits.
import { createClient, type ClientEvent } from "routecord";
import { createFakeDiscord } from "routecord/testing";

const fake = await createFakeDiscord({ latency: { roundTripMs: 80, jitterMs: 15 } });
// Tighter than the job, so that the limiter has work to do. The client is told none of this.
fake.setLimit("members.addRole", { model: "fixed_window", limit: 5, perMs: 1000 });

const startMs = performance.now();
const waitsMs = new Map<number, number>();

function print(event: ClientEvent): void {
  if (event.type === "sent") waitsMs.set(event.callId, event.waitedMs);
  if (event.type !== "answered") return;
  const [at, waited] = [performance.now() - startMs, waitsMs.get(event.callId) ?? 0].map((ms) =>
    ms.toFixed(0).padStart(6),
  );
  console.log(`${at}  ${waited}  ${event.status}     ${event.route}`);
}

const discord = createClient({ token: "demo", baseUrl: fake.baseUrl, onEvent: print });
const guildId = fake.id();
const newcomers = Array.from({ length: 12 }, () => fake.id());

console.log(" at ms  waited  status  route");
const [channel, role] = await Promise.all([
  discord.channels.create(guildId, { name: "welcome" }),
  discord.roles.create(guildId, { name: "Newcomer" }),
]);

async function announce(): Promise<void> {
  const files = [new File(["Be kind."], "rules.txt")];
  const rules = await discord.messages.create(channel.id, { content: "The rules:", files });
  await Promise.all(
    ["👋", "🎉", "✅"].map((emoji) => discord.reactions.add(channel.id, rules.id, emoji)),
  );
}

// Everything is asked for at once: the limiter decides when each call leaves.
await Promise.all([
  announce(),
  ...newcomers.map((userId) => discord.members.addRole(guildId, userId, role.id)),
  ...[1, 2, 3, 4, 5, 6].map((n) => discord.messages.create(channel.id, { content: `Tip ${n}` })),
]);

const posted: string[] = [];
for await (const message of discord.messages.list.all(channel.id)) posted.unshift(message.content);

const seconds = ((performance.now() - startMs) / 1000).toFixed(1);
const waited = [...waitsMs.values()].filter((ms) => ms >= 50).length;
console.log(`\n#welcome reads: ${posted.join(" | ")}`);
console.log(
  `${fake.stats.requests} calls in ${seconds} s; ${waited} waited their turn; 429s: ${fake.stats.rateLimited}`,
);

await discord.close();
await fake.close();
