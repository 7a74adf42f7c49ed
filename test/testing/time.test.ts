import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { startBot } from "./bot.ts";

const TEXT = "2026-09-01T12:00:00Z";
const instant = Temporal.Instant.from(TEXT);

test.each([
  ["Date", new Date(TEXT)],
  ["Instant", instant],
  ["ZonedDateTime", instant.toZonedDateTimeISO("Asia/Tokyo")],
])("a %s in a seed or in a handler's result is that instant", async (_, time) => {
  const { fake, bot } = await startBot();
  const guild = fake.addGuild({ members: [{ joined_at: time }] });
  const message = fake.addMessage("1", { timestamp: time, embeds: [{ timestamp: time }] });
  fake.on("members.get", () => ({ premium_since: time }));
  const texts = [
    guild.members[0].joined_at,
    fake.addMember(guild.id, { communication_disabled_until: time }).communication_disabled_until,
    message.timestamp,
    message.embeds[0].timestamp,
    (await bot.members.get("1", "2")).premium_since,
  ];
  for (const text of texts) expect(text).toMatch(/^2026-09-01T12:00:00\.0+Z$/);
});

test("a time with no zone is refused by its field's name", async () => {
  const { fake } = await startBot();
  const joined_at = Temporal.PlainDateTime.from("2026-09-01T12:00");
  expect(() => fake.addMember("1", { joined_at })).toThrow(/joined_at.*no time zone/);
});

test("when the clock is set back, ids follow it without repeating, and limits start afresh", async () => {
  const { fake, send, statuses, at } = await startBot({ limits: true });
  const ids = [fake.id(), fake.id()];
  at(60);
  expect(await statuses(6, "POST /channels/1/messages", { content: "a" })).toContain(429);
  at(0);
  ids.push(fake.id(), fake.id());
  expect(new Set(ids).size).toBe(4);
  const { body } = await send("POST /channels/1/messages", { content: "a" });
  expect(body.timestamp).toBe("2026-10-01T00:00:00.000Z");
});

test("the fake follows node:test's mocked timers", { timeout: 60_000 }, async () => {
  const file = `${import.meta.dirname}/mock-timers.ts`;
  const args = ["--conditions=routecord-source", "--test-reporter=tap", file];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  expect(stdout).toMatch(/# pass 4\n# fail 0/);
});
