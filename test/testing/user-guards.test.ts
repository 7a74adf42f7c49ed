import { expect, test } from "vitest";
import { startBot } from "./bot.ts";

const options = ["a", "b", "c"].map((value) => ({ label: value, value }));
const row = (component) => [{ type: 1, components: [{ custom_id: "x", ...component }] }];
const button = row({ type: 2, style: 1, label: "x" });

/** Two users, of a bot that gives every interaction this answer. */
async function start(answer: object = { type: 6 }) {
  const { fake, bot } = await startBot();
  const endpoint = async () => Response.json(answer);
  const [alice, bob] = [1, 2].map(() => fake.interact(endpoint, { channelId: "1" }));
  return { fake, bot, alice, bob };
}

test.each([
  [{}, ["a"], [[], ["a", "b"]]],
  [
    { min_values: 0, max_values: 2 },
    [],
    [
      ["a", "b", "c"],
      ["a", "a"],
    ],
  ],
])("a select with %j takes %j, and none of %j", async (bounds, good, bad) => {
  const { bot, alice } = await start();
  const { id } = await bot.messages.create("1", {
    components: row({ type: 3, options, ...bounds }),
  });
  await alice.select(id, "x", good);
  for (const values of bad) await expect(alice.select(id, "x", values)).rejects.toThrow("x takes");
});

test("a modal's input keeps to its bounds, unless it is optional and left empty", async () => {
  const labelled = (component) => ({ type: 18, label: "x", component });
  const components = [
    labelled({ type: 3, custom_id: "one", options, required: false }),
    labelled({ type: 22, custom_id: "any", options }),
  ];
  const opener = await start({ type: 9, data: { custom_id: "m", title: "m", components } });
  const opened = await opener.alice.command("x");
  const { alice } = await start({ type: 4, data: { content: "hi" } });
  await alice.submit(opened, { any: ["a", "b", "c"] });
  await expect(alice.submit(opened, { one: ["a", "b"], any: ["a"] })).rejects.toThrow(
    "one takes 1 to 1",
  );
});

test("a user reacts with an emoji's characters or its id, never its name", async () => {
  const { alice } = await start();
  const { id } = await alice.say("hi");
  for (const emoji of ["😄", "smile:5", "<a:wave:6>"]) await alice.react(id, emoji);
  for (const emoji of [":smile:", "smile"])
    await expect(alice.react(id, emoji)).rejects.toThrow("is no emoji");
});

test("only its user can use an ephemeral message, and only by its components", async () => {
  const { alice, bob } = await start({ type: 4, data: { components: button, flags: 64 } });
  const { id } = await (await alice.command("x")).message();
  await alice.click(id, "x");
  await expect(bob.click(id, "x")).rejects.toThrow("only another user sees it");
  await expect(alice.react(id, "👍")).rejects.toThrow("is ephemeral");
  await expect(alice.reply(id, "hi")).rejects.toThrow("is ephemeral");
});

test("any user can click the ephemeral answer to an interaction that nobody sent", async () => {
  const { fake, bot, alice } = await start();
  const { id, token } = fake.createInteraction("1");
  await bot.interactions.respond(id, token, { type: 4, data: { components: button, flags: 64 } });
  expect((await alice.click(fake.messages("1")[0].id, "x")).answer).toEqual({ type: 6 });
});

test("in a DM a user deletes only their own messages", async () => {
  const { fake } = await start();
  const user = fake.interact("gateway", { guildId: null });
  await user.delete((await user.say("hi")).id);
  await expect(user.delete(fake.addMessage(user.channelId).id)).rejects.toThrow("in a DM");
});

test.each(["click", "reply", "edit", "delete", "react"])("%s blames a missing id", async (verb) => {
  const { alice } = await start();
  await expect(alice[verb](undefined, "👍")).rejects.toThrow("No message with the id undefined");
});
