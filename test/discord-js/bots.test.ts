import { API } from "@discordjs/core";
import { REST } from "@discordjs/rest";
import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test } from "vitest";
import {
  attached,
  discordJs,
  HOOK_TOKEN,
  outcomeOf,
  seedGuild,
  TOKEN,
  WEBHOOK,
} from "./compare.ts";

const { AttachmentBuilder, ChatInputCommandInteraction, Client, EmbedBuilder, WebhookClient } =
  discordJs;
const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
const NOW = Date.now();

async function start(options = {}) {
  const fake = await createFakeDiscord(options);
  onTestFinished(() => fake.close());
  const { origin } = fake;
  return { fake, hosts: { api: `${origin}/api`, cdn: origin, mediaProxy: origin } };
}

/** `login` would go on to the gateway, so only its first step is taken. */
function newClient(hosts, options = {}) {
  const client = new Client({ intents: [], rest: hosts, ...options });
  onTestFinished(() => client.destroy());
  return client;
}

/** A request as the fake got it, without the nonce that `attach` adds and a form's boundary. */
function received({ method, template, params, query, body, files, headers, status }) {
  const { host: _, "content-length": __, "content-type": type, ...others } = headers;
  const isOurs = template.endsWith("/messages") && method === "POST" && body.nonce !== "mine";
  const fields = isOurs ? { ...body, nonce: undefined, enforce_nonce: undefined } : body;
  return {
    method,
    template,
    params,
    query,
    fields,
    files,
    others,
    status,
    type: type?.split(";")[0],
  };
}

/** A stored message shows the nonce that `attach` gave it. */
const withoutNonce = (message) => ({ ...message, nonce: undefined });

/** Runs a bot without and with `attach`, on two fakes whose clocks, and so whose ids, agree. */
async function compare(create, program) {
  const runs = [];
  for (const isAttached of [false, true]) {
    const { fake, hosts } = await start({ limits: false, now: () => NOW });
    const bot = create(hosts);
    if (isAttached) attached(bot);
    bot.rest.setToken(TOKEN);
    const saw = JSON.stringify(await program(bot, fake)).replaceAll(fake.origin, "");
    runs.push({ saw: JSON.parse(saw), calls: fake.calls.map(received) });
  }
  expect(runs[1]).toEqual(runs[0]);
  return runs[1];
}

test("a discord.js Client does the same with attach as without", async () => {
  const { saw, calls } = await compare(newClient, async (client, fake) => {
    // The gateway would have told it who it is.
    client.user = new discordJs.ClientUser(client, { id: fake.botId, username: "bot" });
    const seeded = seedGuild(fake, { members: 2, roles: 1, channels: 1 });
    const guild = await client.guilds.fetch(seeded.id);
    const channel = await client.channels.fetch(seeded.channelIds[0]);
    const message = await channel.send({
      content: "hello",
      embeds: [new EmbedBuilder().setTitle("A title")],
      files: [new AttachmentBuilder(PNG, { name: "a.png", description: "alt" })],
    });
    const own = await channel.send({ content: "mine", nonce: "mine" });
    await message.edit("edited");
    await message.pin("a reason, with é");
    await own.delete();
    const history = (await channel.messages.fetch({ limit: 5, cache: false })).map(
      ({ content }) => content,
    );
    const member = await guild.members.fetch(seeded.memberIds[0]);
    await client.rest.put(`/guilds/${guild.id}/members/${member.id}/roles/${seeded.roleIds[0]}`);
    const role = await guild.roles.create({ name: "new", reason: "why" });
    const sticker = await guild.stickers.create({ file: PNG, name: "wave", tags: "wave" });
    await channel.setName("renamed");

    // discord.js itself tests this error with instanceof, and returns null.
    fake.fail("roles.get", { status: 404, code: 10011, message: "Unknown Role" });
    const missing = await guild.roles.fetch(fake.id());
    fake.fail("bans.create", { status: 403, code: 50013, message: "Missing Permissions" });
    const refused = await outcomeOf(guild.bans.create(member.id));
    const isTheirs = refused.class === discordJs.DiscordAPIError;
    return { message, own, history, member, role, sticker, missing, refused, isTheirs };
  });
  expect(calls.length).toBeGreaterThanOrEqual(15);
  expect(saw).toMatchObject({ missing: null, isTheirs: true, refused: { code: 50013 } });
});

test("an interaction is answered the same", async () => {
  const { calls } = await compare(newClient, async (client, fake) => {
    const { id, token, applicationId, channelId } = fake.createInteraction();
    const interaction = new ChatInputCommandInteraction(client, {
      id,
      token,
      type: 2,
      application_id: applicationId,
      channel: { id: channelId },
      user: { id: fake.id(), username: "someone" },
      data: { id: fake.id(), name: "ping", type: 1 },
      entitlements: [],
      authorizing_integration_owners: {},
    });
    await interaction.deferReply();
    const reply = await interaction.editReply({ content: "pong", files: [PNG] });
    const followUp = await interaction.followUp("again");
    await interaction.deleteReply();
    return { reply, followUp };
  });
  expect(calls.map(({ status }) => status)).toEqual([204, 200, 200, 204]);
});

test("a WebhookClient does the same", async () => {
  const create = (hosts) => {
    const webhook = new WebhookClient({ id: WEBHOOK, token: HOOK_TOKEN }, { rest: hosts });
    onTestFinished(() => webhook.destroy());
    return webhook;
  };
  const { saw } = await compare(create, async (webhook) => {
    const sent = await webhook.send({ content: "hello", files: [PNG] });
    const edited = await webhook.editMessage(sent.id, "edited");
    await webhook.delete();
    return { sent, edited, gone: await outcomeOf(webhook.send("a")) };
  });
  expect(saw.gone.code).toBe(10015);
});

test("@discordjs/core does the same", async () => {
  const create = (hosts) => new API(new REST(hosts));
  const { calls } = await compare(create, async (api, fake) => {
    const { id: guildId, channelIds, memberIds } = seedGuild(fake, { members: 1, channels: 1 });
    const [channelId] = channelIds;
    const files = [{ name: "a.png", data: PNG }];
    const message = await api.channels.createMessage(channelId, { content: "hello", files });
    await api.channels.addMessageReaction(channelId, message.id, "👍");
    const list = (await api.channels.getMessages(channelId, { limit: 2 })).map(withoutNonce);
    const member = await api.guilds.editMember(
      guildId,
      memberIds[0],
      { nick: "a" },
      { reason: "b" },
    );
    const command = { name: "ping", description: "Pong" };
    const commands = await api.applicationCommands.bulkOverwriteGlobalCommands(fake.botId, [
      command,
    ]);
    const grant = await api.oauth2.tokenExchange({
      client_id: fake.botId,
      client_secret: "secret",
      grant_type: "authorization_code",
      code: "code",
      redirect_uri: "https://example.com/",
    });
    const image = Buffer.from(await api.guilds.getWidgetImage(guildId)).toString("hex");
    const invalid = await outcomeOf(
      api.channels.createMessage(channelId, { content: "a".repeat(5000) }),
    );
    return { message, list, member, commands, grant, image, invalid };
  });
  expect(calls.map(({ status }) => status)).toEqual([200, 204, 200, 200, 200, 200, 200, 400]);
});

test("login fails the same on a bad token", async () => {
  const { saw } = await compare(newClient, (client, fake) => {
    fake.revoke("bad");
    return outcomeOf(client.login("bad"));
  });
  expect(saw.code).toBe("TokenInvalid");
});

test("reads of one bucket are out together, and messages stay in order, with no 429", async () => {
  const { fake, hosts } = await start({ latency: { roundTripMs: 40, jitterMs: 15 } });
  fake.setLimit("members.get", { model: "fixed_window", limit: 20, perMs: 1000 });
  fake.setLimit("messages.create", { model: "fixed_window", limit: 5, perMs: 400 });
  const client = newClient(hosts);
  let [out, mostOut] = [0, 0];
  const onEvent = ({ type }) => {
    out += type === "sent" ? 1 : type === "answered" ? -1 : 0;
    mostOut = Math.max(mostOut, out);
  };
  const discord = attached(client, { onEvent });
  client.rest.setToken(TOKEN);
  const seeded = seedGuild(fake, { members: 20, channels: 1 });
  const guild = await client.guilds.fetch(seeded.id);
  await Promise.all(seeded.memberIds.map((id) => guild.members.fetch(id)));
  expect(mostOut).toBe(19);

  const [channelId] = seeded.channelIds;
  const contents = "abcdefghijkl".split("");
  await Promise.all(
    contents.map((content, at) =>
      at % 2
        ? discord.messages.create(channelId, { content })
        : client.rest.post(`/channels/${channelId}/messages`, { body: { content } }),
    ),
  );
  expect(fake.messages(channelId).map(({ content }) => content)).toEqual(contents);
  expect(fake.calls.filter(({ status }) => status === 429)).toEqual([]);
});

test("a message whose answer is lost is posted twice by discord.js, and once with attach", async () => {
  const posted = [];
  for (const isAttached of [false, true]) {
    const { fake, hosts } = await start();
    const client = newClient(hosts);
    if (isAttached) attached(client);
    client.rest.setToken(TOKEN);
    const { id, channelIds } = seedGuild(fake, { channels: 1 });
    await client.guilds.fetch(id);
    const channel = await client.channels.fetch(channelIds[0]);
    fake.addFault({ on: "messages.create", kind: "server_error", applied: true, times: 1 });
    await channel.send("hello");
    posted.push(fake.messages(channel.id).length);
  }
  expect(posted).toEqual([2, 1]);
});

test("typed calls keep to the Client's allowedMentions", async () => {
  const { fake, hosts } = await start();
  const client = newClient(hosts, { allowedMentions: { parse: ["users"], repliedUser: false } });
  const discord = attached(client);
  client.rest.setToken(TOKEN);
  await discord.messages.create(fake.id(), { content: "@everyone" });
  expect(fake.calls[0].body.allowed_mentions).toEqual({ parse: ["users"], replied_user: false });
});
