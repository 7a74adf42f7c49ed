import { expect, test } from "vitest";
import { startBot } from "../../testing/bot.ts";

const lostAnswer = { kind: "server_error", applied: true, times: 1 };

test("a bulk delete whose answer is lost is sent again, though its messages are gone", async () => {
  const { fake, bot } = await startBot();
  const [kept, ...messages] = [1, 2, 3].map(() => fake.addMessage("1").id);
  fake.addFault(lostAnswer);
  await bot.messages.bulkDelete("1", { messages });
  expect(fake.calls.map(({ status }) => status)).toEqual([502, 204]);
  expect(fake.messages("1").map(({ id }) => id)).toEqual([kept]);
});

test.each([
  ["commands", ["1"]],
  ["guildCommands", ["1", "2"]],
])("%s.create is sent again, and leaves one command of that name", async (resource, ids) => {
  const { fake, bot } = await startBot();
  fake.addFault(lostAnswer);
  const command = await bot[resource].create(...ids, { name: "hi", description: "Say hi" });
  expect(fake.calls).toHaveLength(2);
  expect(await bot[resource].list(...ids)).toEqual([command]);
});
