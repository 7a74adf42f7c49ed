import { createClient, Permission } from "routecord";
import {
  commandName,
  focusedOption,
  invokingUser,
  readModal,
  readOptions,
  verifyInteraction,
} from "routecord/interactions";
import { createFakeDiscord } from "routecord/testing";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import schemas from "../../routes/schemas.json" with { type: "json" };
import { checkValue } from "../conformance/examples.ts";
import { ofShape } from "../conformance/variants.ts";

let fake, discord, guild, skewMs;
beforeEach(async () => {
  skewMs = 0;
  fake = await createFakeDiscord({ limits: false, now: () => Date.now() + skewMs });
  discord = createClient({ token: "test", baseUrl: fake.baseUrl });
  guild = fake.addGuild({
    members: [{ user: { username: "ada" }, nick: "Countess" }],
    roles: [{ name: "Mods" }],
    channels: [{ name: "general" }],
  });
});
afterEach(async () => {
  vi.useRealTimers();
  await discord.close();
  await fake.close();
});

const HELLO = { type: 4, data: { content: "hello" } };
const usualAnswer = ({ type }) => ({ 1: { type: 1 }, 4: { type: 8, data: {} } })[type] ?? HELLO;

/** A user of a bot that verifies each request, and checks it against the payloads' description. */
function userOf(answer = usualAnswer, options = {}) {
  async function bot(request) {
    const interaction = await verifyInteraction(request, fake.publicKey).catch(() => undefined);
    if (!interaction) return new Response(null, { status: 401 });
    const facts = checkValue(interaction, ofShape(schemas.types.Interaction, schemas.types), "");
    expect(facts.filter(([, , difference]) => difference)).toEqual([]);
    const given = await answer(interaction);
    return given instanceof Response ? given : Response.json(given);
  }
  return fake.interact(bot, { channelId: guild.channels[0].id, ...options });
}

const post = (...components) =>
  discord.messages.create(guild.channels[0].id, {
    components: components.map((component) => ({ type: 1, components: [component] })),
  });
const BUTTON = { type: 2, style: 1, label: "Go", custom_id: "go" };
const CHOICES = ["a", "b"].map((value) => ({ label: value, value }));

describe("an interaction", () => {
  test("comes from the given member, in the channel's guild", async () => {
    const setting = { userId: guild.members[0].user.id, permissions: Permission.KickMembers };
    const { interaction } = await userOf(usualAnswer, setting).command("hi");
    expect(interaction).toMatchObject({
      application_id: fake.botId,
      guild_id: guild.id,
      channel: { name: "general" },
      member: { nick: "Countess", permissions: "2", user: { username: "ada" } },
    });
    expect(interaction.user).toBeUndefined();
  });

  test("in a DM has a user and no guild", async () => {
    const setting = { guildId: null, channelId: undefined, userId: "7" };
    const { interaction } = await userOf(usualAnswer, setting).command("hi");
    expect(interaction).toMatchObject({ context: 1, channel: { type: 1 }, user: { id: "7" } });
    expect([interaction.guild_id, interaction.member]).toEqual([undefined, undefined]);
  });

  test("may be written out in part", async () => {
    const fields = { type: 2, locale: "fr", data: { type: 4, name: "launch" } };
    const { interaction } = await userOf().send(fields);
    expect(interaction).toMatchObject({ ...fields, guild_id: guild.id });
  });

  test("still verifies after a reset, on a moved clock and under fake timers", async () => {
    const { publicKey } = fake;
    const user = userOf();
    fake.reset();
    skewMs = 3_600_000;
    vi.useFakeTimers();
    expect((await (await user.command("hi")).message()).content).toBe("hello");
    expect(fake.publicKey).toBe(publicKey);
  });

  test("goes only to loopback", () => {
    // Making a user sends nothing, so no name is looked up even if this check breaks.
    expect(() => fake.interact("https://127.0.0.1.invalid/")).toThrow("only to loopback");
  });
});

describe("a command", () => {
  const option = (type, name, more = {}) => ({ type, name, description: name, ...more });
  const register = (...options) =>
    discord.commands.create(fake.botId, {
      name: "mod",
      description: "Moderate",
      options: [option(1, "warn", { options })],
    });

  test("carries options of every kind, with the stored objects that they name", async () => {
    const { interaction } = await userOf().command("mod notes add", {
      string: "text",
      integer: 2,
      number: { number: 2 },
      boolean: false,
      user: { user: guild.members[0].user.id },
      role: { role: guild.roles[0].id },
      mentionable: { mentionable: guild.roles[0].id },
      channel: { channel: guild.channels[0].id },
      attachment: new File(["bytes"], "log.txt"),
    });
    const kinds = interaction.data.options[0].options[0].options.map(({ name }) => [name, name]);
    const values = readOptions(interaction, Object.fromEntries(kinds));

    expect(commandName(interaction)).toBe("mod notes add");
    expect(values).toMatchObject({
      string: "text",
      integer: 2,
      number: 2,
      boolean: false,
      user: { username: "ada", member: { nick: "Countess" } },
      role: { name: "Mods" },
      mentionable: { name: "Mods" },
      channel: { name: "general" },
      attachment: { filename: "log.txt", size: 5 },
    });
    expect(await (await fetch(values.attachment.url)).text()).toBe("bytes");
  });

  test("takes its id and its options' kinds from the registered command", async () => {
    const { id } = await register(option(6, "who"), option(10, "days"));
    const who = guild.members[0].user.id;
    await discord.members.kick(guild.id, who);
    const { interaction } = await userOf().command("mod warn", { who, days: 2 });

    expect(interaction.data.id).toBe(id);
    const values = readOptions(interaction, { who: "user", days: "number" });
    expect(values).toMatchObject({ who: { username: "ada" }, days: 2 });
    expect(values.who.member).toBeUndefined();
  });

  test.each([
    ["mod", {}, "needs a subcommand"],
    ["mod ban", {}, "has no /mod ban"],
    ["mod warn", {}, "requires the option days"],
    ["mod warn", { days: 1, why: "" }, "has no option why"],
    ["mod warn", { days: "1" }, "of the kind integer"],
    ["/mod warn", { days: 1 }, "without its slash"],
  ])("/%s with %j cannot be sent, once registered", async (name, options, problem) => {
    await register(option(4, "days", { required: true }));
    await expect(userOf().command(name, options)).rejects.toThrow(problem);
  });

  test("takes only a registered choice, by its value", async () => {
    await register(option(3, "level", { choices: [{ name: "High", value: "high" }] }));
    const user = userOf();
    await expect(user.command("mod warn", { level: "High" })).rejects.toThrow("offers only high");
    const { interaction } = await user.command("mod warn", { level: "high" });
    expect(readOptions(interaction, { level: "string" })).toEqual({ level: "high" });
  });

  test("being typed has its last option focused, as text", async () => {
    const days = option(4, "days", { autocomplete: true });
    await register(option(3, "why", { required: true }), option(6, "who"), days);
    const { interaction } = await userOf().autocomplete("mod warn", { who: "7", days: 1 });

    expect(focusedOption(interaction)).toEqual({ name: "days", value: "1" });
    expect(readOptions(interaction, { who: "user" })).toEqual({ who: { id: "7" } });
    await expect(userOf().autocomplete("mod warn", { why: "" })).rejects.toThrow("no autocomplete");
  });

  test("in a context menu carries its target", async () => {
    const message = fake.addMessage(guild.channels[0].id, { content: "quoted" });
    const { data: quote } = (await userOf().messageCommand("Quote", message.id)).interaction;
    expect(quote.resolved.messages[quote.target_id].content).toBe("quoted");
    const { data: wave } = (await userOf().userCommand("Wave", guild.members[0].user.id))
      .interaction;
    expect(wave.resolved.users[wave.target_id].username).toBe("ada");
  });
});

describe("a component", () => {
  test("that is clicked can update its own message", async () => {
    const { id } = await post(BUTTON);
    const user = userOf(({ data }) => ({ type: 7, data: { content: data.custom_id } }));
    expect(await (await user.click(id, "go")).message()).toMatchObject({ id, content: "go" });
  });

  test("may have its update deferred, and its message is then the one to edit", async () => {
    const { id } = await post(BUTTON);
    const { token } = (await userOf(() => ({ type: 6 })).click(id, "go")).interaction;
    await discord.interactions.updateOriginal(fake.botId, token, { content: "later" });
    expect(fake.messages(guild.channels[0].id)).toMatchObject([{ id, content: "later" }]);
  });

  test("that is a select carries what was chosen", async () => {
    const strings = { type: 3, custom_id: "strings", options: CHOICES };
    const { id } = await post(strings, { type: 6, custom_id: "roles" });
    const dataOf = async (...choice) => (await userOf().select(id, ...choice)).interaction.data;
    const roleId = guild.roles[0].id;

    expect(await dataOf("strings", ["b"])).toMatchObject({ component_type: 3, values: ["b"] });
    expect((await dataOf("roles", [roleId])).resolved.roles[roleId].name).toBe("Mods");
    await expect(dataOf("strings", ["c"])).rejects.toThrow("offers only a, b");
  });

  test("cannot be used when it is absent or disabled", async () => {
    const { id } = await post({ ...BUTTON, disabled: true });
    await expect(userOf().click(id, "go")).rejects.toThrow("go is disabled");
    await expect(userOf().click(id, "stop")).rejects.toThrow("has no button stop");
    await expect(userOf().select(id, "go", [])).rejects.toThrow("has no select go");
    await expect(userOf().click("7", "go")).rejects.toThrow("No message with the id 7");
  });
});

describe("a modal", () => {
  const label = (type, custom_id, more = {}) => ({
    type: 18,
    label: custom_id,
    component: { type, custom_id, ...more },
  });

  /** Opens the modal from a button, and submits it. */
  async function submit(components, values) {
    const modal = { type: 9, data: { custom_id: "form", title: "Form", components } };
    const user = userOf(({ type }) => (type === 3 ? modal : { type: 6 }));
    const opened = await user.click((await post(BUTTON)).id, "go");
    const { interaction } = await user.submit(opened, values);
    expect(interaction.message.id).toBe(opened.interaction.message.id);
    expect(invokingUser(interaction)).toEqual(invokingUser(opened.interaction));
    return interaction;
  }

  test("is submitted with the values given", async () => {
    const row = { type: 1, components: [{ type: 4, custom_id: "a", style: 1, label: "A" }] };
    const radio = label(21, "d", { options: CHOICES });
    const components = [row, label(5, "b"), label(19, "c"), radio, label(23, "e")];
    const file = new File(["x"], "x.txt");
    const values = { a: "one, two", b: [guild.members[0].user.id], c: [file], d: "b", e: true };
    const kinds = {
      a: "textInput",
      b: "userSelect",
      c: "fileUpload",
      d: "radioGroup",
      e: "checkbox",
    };

    expect(readModal(await submit(components, values), kinds)).toMatchObject({
      ...values,
      b: [{ username: "ada" }],
      c: [{ filename: "x.txt" }],
    });
  });

  test("keeps the default of an input that was left alone", async () => {
    const components = [
      { type: 10, content: "Hello" },
      label(4, "a", { style: 1, value: "filled" }),
      label(22, "b", { options: [CHOICES[0], { ...CHOICES[1], default: true }] }),
      label(21, "c", { options: CHOICES, required: false }),
      label(23, "d"),
    ];
    const kinds = { a: "textInput", b: "checkboxGroup", c: "radioGroup", d: "checkbox" };
    const values = readModal(await submit(components), kinds);
    expect(values).toEqual({ a: "filled", b: ["b"], c: null, d: false });
  });

  test("cannot be submitted without a required input, with an unknown one, or unopened", async () => {
    const components = [label(4, "a", { style: 1 })];
    await expect(submit(components, { a: "" })).rejects.toThrow("requires the input a");
    await expect(submit(components, { a: true })).rejects.toThrow("a takes text");
    await expect(submit(components, { b: "x" })).rejects.toThrow("has no input b");
    await expect(userOf().submit(await userOf().command("hi"))).rejects.toThrow("with a modal");
  });
});

describe("an answer", () => {
  const accepted = () => new Response(null, { status: 202 });
  const edit = ({ application_id, token }) =>
    discord.interactions.updateOriginal(application_id, token, { content: "done" });

  test("may come by a call, after the response", async () => {
    const user = userOf(({ id, token }) => {
      void discord.interactions.respond(id, token, HELLO);
      return accepted();
    });
    expect((await user.command("hi")).answer).toEqual(HELLO);
  });

  test("in the response may defer, and its message is then waited for", async () => {
    const user = userOf((interaction) => {
      void edit(interaction);
      return { type: 5 };
    });
    expect((await (await user.command("hi")).message()).content).toBe("done");
    expect(fake.callsTo("interactions.respond")).toEqual([]);
  });

  test("in the response may carry files", async () => {
    const form = new FormData();
    form.set("payload_json", JSON.stringify(HELLO));
    form.set("files[0]", new File(["x"], "x.txt"));
    const delivery = await userOf(() => new Response(form)).command("hi");
    expect((await delivery.message()).attachments).toMatchObject([{ filename: "x.txt" }]);
  });

  test.each([
    ["is an error", () => new Response(null, { status: 500 }), "the status 500"],
    ["has no JSON content type", () => new Response(JSON.stringify(HELLO)), "text/plain"],
    ["is an empty message", () => ({ type: 4, data: {} }), "Cannot send an empty message"],
    ["does not suit the interaction", () => ({ type: 7, data: {} }), "BASE_TYPE_CHOICES"],
    ["is late on the fake's clock", () => ((skewMs += 3001), HELLO), "Unknown interaction"],
    ["follows an edit", (interaction) => edit(interaction), "Unknown Webhook"],
  ])("fails the delivery when it %s", async (_, answer, problem) => {
    await expect(userOf(answer).command("hi")).rejects.toThrow(problem);
  });

  test("must be choices for an autocomplete, and no modal for a modal", async () => {
    await expect(userOf(() => HELLO).autocomplete("hi", { a: "" })).rejects.toThrow("one of (8)");
    const components = [{ type: 10, content: "Hello" }];
    const user = userOf(() => ({ type: 9, data: { custom_id: "a", title: "A", components } }));
    await expect(user.submit(await user.command("hi"))).rejects.toThrow("BASE_TYPE_CHOICES");
  });

  test("that never comes fails the delivery", async () => {
    for (const answer of [accepted, () => new Promise(() => {})]) {
      const user = userOf(answer, { timeoutMs: 50 });
      await expect(user.command("hi")).rejects.toThrow("did not answer the interaction in 50 ms");
    }
  });

  test("that stays deferred gives no message", async () => {
    const delivery = await userOf(() => ({ type: 5 }), { timeoutMs: 1000 }).command("hi");
    await expect(delivery.message()).rejects.toThrow("did not edit its deferred answer");
  });
});

test("a ping fails on an endpoint that takes any signature, or gives no pong", async () => {
  expect((await userOf().ping()).answer).toEqual({ type: 1 });
  const trusting = fake.interact(() => Response.json({ type: 1 }));
  await expect(trusting.ping()).rejects.toThrow("a wrong signature the status 200");
  await expect(userOf(() => HELLO).ping()).rejects.toThrow("would refuse");
});

test("a ping fails on an endpoint that gives its pong by a call", async () => {
  const late = fake.interact(async (request) => {
    const { id, token } = await request.json();
    await fetch(`${fake.baseUrl}/interactions/${id}/${token}/callback`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: '{"type":1}',
    });
    return new Response(null, { status: 202 });
  });
  await expect(late.ping()).rejects.toThrow("must hold the pong");
});
