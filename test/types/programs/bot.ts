// Ordinary bot code, with what one call reads passed to the next. None of it may need a cast.
import * as build from "@discordjs/builders";
import * as api from "discord-api-types/v10";
import {
  AuditLogActionTypes,
  ButtonStyleTypes,
  ChannelTypes,
  createClient,
  dataUri,
  everyoneRoleId,
  InteractionCallbackTypes,
  MessageComponentTypes,
  MessageFlags,
  MessageReferenceType,
  Permission,
  starterMessageIdOf,
} from "routecord";

const discord = createClient();
const { auditLog, autoModeration, bans, channels, commands, emojis, guildCommands } = discord;
const { guilds, interactions, invites, members, messages, oauth2, pins, polls } = discord;
const { reactions, roles, scheduledEvents, stickers, threads, users, voice, webhooks } = discord;
declare const id: string;
declare const interaction: api.APIChatInputApplicationCommandGuildInteraction;
declare const incoming: api.GatewayMessageCreateDispatchData;

const application = await discord.applications.getCurrent();
const guild = await guilds.get(id, { with_counts: true });
const channel = await channels.get(id);
const message = await messages.get(channel.id, id);
const member = await members.get(guild.id, message.author.id);
const now = new Date().toISOString();
const file = new File([], "a.png");

export async function moderate() {
  await members.update(guild.id, member.user.id, { communication_disabled_until: now });
  await members.update(guild.id, member.user.id, { roles: member.roles, nick: member.nick });
  await bans.create(guild.id, member.user.id, { delete_message_seconds: 60 }, { reason: "spam" });
  const { failed_users } = await bans.bulkCreate(guild.id, {
    user_ids: message.mentions.map((user) => user.id),
  });
  for (const userId of failed_users) await members.kick(guild.id, userId);
  for await (const ban of bans.list.all(guild.id)) await bans.delete(guild.id, ban.user.id);
  const recent = await messages.list(channel.id, { before: message.id });
  await messages.bulkDelete(channel.id, { messages: recent.map((each) => each.id) });
  await guilds.getPruneCount(guild.id, { days: 7, include_roles: member.roles });
  await auditLog.list(guild.id, { action_type: api.AuditLogEvent.MemberKick });
  const kicks = auditLog.list.all(guild.id, { action_type: AuditLogActionTypes.MemberKick });
  for await (const { user_id, target_id, changes } of kicks) {
    if (user_id && target_id) await members.get(guild.id, target_id);
    for (const change of changes ?? []) console.log(change.key, change.new_value);
  }

  await autoModeration.createRule(guild.id, {
    name: "words",
    event_type: api.AutoModerationRuleEventType.MessageSend,
    trigger_type: api.AutoModerationRuleTriggerType.Keyword,
    trigger_metadata: { keyword_filter: ["spam"] },
    actions: [
      { type: api.AutoModerationActionType.BlockMessage },
      { type: api.AutoModerationActionType.SendAlertMessage, metadata: { channel_id: channel.id } },
    ],
  });
  for (const rule of await autoModeration.listRules(guild.id)) {
    await autoModeration.updateRule(guild.id, rule.id, { actions: rule.actions, enabled: false });
    await autoModeration.createRule(id, rule);
  }
}

export async function copyGuild() {
  const {
    icon: _icon,
    splash: _a,
    banner: _b,
    discovery_splash: _c,
    home_header: _d,
    ...rest
  } = guild;
  await guilds.update(id, rest);
  for (const { icon: _hash, ...role } of guild.roles) await roles.create(id, role);
  await roles.reorder(id, guild.roles);
  const all = await channels.list(guild.id);
  await channels.reorder(
    id,
    all.map((each, position) => ({ id: each.id, position })),
  );
  for (const each of all) await channels.update((await channels.create(id, each)).id, each);
  console.log(all.find((each) => each.name === "general")?.parent_id);
  await guilds.updateOnboarding(id, await guilds.getOnboarding(guild.id));
  await guilds.updateWelcomeScreen(id, await guilds.getWelcomeScreen(guild.id));
  await guilds.updateWidgetSettings(id, await guilds.getWidgetSettings(guild.id));
  await guilds.updateMemberVerification(id, await guilds.getMemberVerification(guild.id));
  await guilds.update(id, { features: [...guild.features, api.GuildFeature.InvitesDisabled] });
}

export async function lockDown() {
  const everyone = everyoneRoleId(guild.id);
  await channels.setOverwrite(channel.id, everyone, { type: 0, deny: Permission.SendMessages });
  const role = await roles.get(guild.id, everyone);
  const permissions = BigInt(role.permissions) & ~Permission.MentionEveryone;
  await roles.update(guild.id, role.id, { permissions, colors: role.colors });
  await channels.create(guild.id, {
    name: "ticket",
    permission_overwrites: [
      { id: everyone, type: api.OverwriteType.Role, deny: api.PermissionFlagsBits.ViewChannel },
      { id: member.user.id, type: api.OverwriteType.Member, allow: Permission.ViewChannel },
    ],
  });
  const theirs: api.APIOverwrite[] = [];
  await channels.update(channel.id, { permission_overwrites: theirs });
  await channels.update(channel.id, {
    permission_overwrites: member.roles.map((roleId) => ({ id: roleId, type: 0 })),
  });
}

export async function threadsAndForums() {
  const thread = await threads.createFromMessage(channel.id, message.id, {
    name: "talk",
    auto_archive_duration: api.ThreadAutoArchiveDuration.OneDay,
  });
  console.log((await channels.update(thread.id, { locked: true })).name);
  await threads.addMember(thread.id, member.user.id);
  await threads.create(channel.id, { name: "a", type: api.ChannelType.PrivateThread });
  if (channel.type === ChannelTypes.GuildForum) {
    const post = await threads.create(channel.id, {
      name: "help",
      auto_archive_duration: channel.default_auto_archive_duration,
      applied_tags: channel.available_tags?.map((tag) => tag.id),
      message: { content: "hi", embeds: message.embeds },
      files: [file],
    });
    await pins.add(post.id, starterMessageIdOf(post.id));
    if (post.message) await reactions.add(post.id, post.message.id, "👍");
    const available_tags = [...(channel.available_tags ?? []), { name: "new" }];
    await channels.update(channel.id, { available_tags });
  }
  for await (const old of threads.listPublicArchived.all(channel.id)) {
    await channels.update(old.id, { archived: false, applied_tags: old.applied_tags });
  }
  for await (const each of threads.listMembers.all(thread.id)) await users.get(each.user_id);
}

export async function chat() {
  await messages.create(incoming.channel_id, {
    embeds: incoming.embeds,
    components: incoming.components,
    attachments: incoming.attachments,
    message_reference: { message_id: incoming.id },
    allowed_mentions: { replied_user: false, users: [incoming.author.id] },
  });
  await messages.create(id, {
    message_reference: {
      type: MessageReferenceType.Forward,
      channel_id: message.channel_id,
      message_id: message.id,
    },
  });
  const { poll, sticker_items, flags, nonce } = message;
  await messages.create(id, { poll, flags, nonce, sticker_ids: sticker_items?.map((s) => s.id) });
  await messages.create(id, {
    poll: {
      question: { text: "Tea?" },
      answers: [{ poll_media: { text: "Yes", emoji: { name: "🍵" } } }],
      layout_type: api.PollLayoutType.Default,
    },
  });
  for (const { answer_id } of poll?.answers ?? []) {
    for await (const voter of polls.listVoters.all(channel.id, message.id, answer_id)) {
      await messages.create((await users.createDm({ recipient_id: voter.id })).id, { tts: false });
    }
  }
  for (const { emoji } of message.reactions ?? []) {
    await reactions.list(channel.id, message.id, `${emoji.name}:${emoji.id}`, {
      type: api.ReactionType.Normal,
    });
  }
  for await (const pin of pins.list.all(channel.id)) await pins.remove(channel.id, pin.message.id);
  for await (const hit of messages.search.all(guild.id, { author_id: [member.user.id] })) {
    await messages.delete(hit.channel_id, hit.id);
  }
  const { referenced_message: parent, message_reference: reference } = message;
  if (parent) await messages.update(parent.channel_id, parent.id, { embeds: parent.embeds });
  if (reference?.message_id) await messages.get(reference.channel_id, reference.message_id);
  if (message.webhook_id) await webhooks.get(message.webhook_id);
  if (message.thread) await threads.join(message.thread.id);

  const disabled = message.components.map((row) =>
    row.type === MessageComponentTypes.ActionRow
      ? { ...row, components: row.components.map((each) => ({ ...each, disabled: true })) }
      : row,
  );
  await messages.update(channel.id, message.id, { components: disabled });
  await messages.update(channel.id, message.id, {
    attachments: [...message.attachments, { id: 0, description: "new" }],
    files: [file],
  });
}

export async function respond() {
  const { id: interactionId, token, application_id } = interaction;
  const row = new build.ActionRowBuilder<build.MessageActionRowComponentBuilder>();
  await interactions.respond(interactionId, token, {
    type: InteractionCallbackTypes.ChannelMessageWithSource,
    data: { components: [row.toJSON()], flags: MessageFlags.Ephemeral },
    files: [file],
  });
  await interactions.respond(interactionId, token, {
    type: api.InteractionResponseType.ApplicationCommandAutocompleteResult,
    data: { choices: guild.roles.map((role) => ({ name: role.name, value: role.id })) },
  });
  const choices: api.APIApplicationCommandOptionChoice[] = [];
  await interactions.respond(interactionId, token, { type: 8, data: { choices } });
  const input = new build.TextInputBuilder();
  await interactions.respond(interactionId, token, {
    type: api.InteractionResponseType.Modal,
    data: {
      custom_id: "form",
      title: "Form",
      components: [
        new build.LabelBuilder().toJSON(),
        new build.ActionRowBuilder<build.TextInputBuilder>().toJSON(),
        { type: api.ComponentType.Label, label: "a", component: input.toJSON() },
        { type: 18, label: "b", component: new build.FileUploadBuilder().toJSON() },
        { type: 18, label: "c", component: new build.RoleSelectMenuBuilder().toJSON() },
      ],
    },
  });
  const { resource } = await interactions.respond(id, token, { type: 4 }, { with_response: true });
  if (resource?.type === 4) await pins.add(resource.message.channel_id, resource.message.id);
  const sent = await interactions.createFollowup(application_id, token, {
    components: [
      {
        type: MessageComponentTypes.ActionRow,
        components: [
          new build.ButtonBuilder().toJSON(),
          { type: MessageComponentTypes.Button, style: ButtonStyleTypes.Link, url: "https://a.b" },
        ],
      },
    ],
  });
  await interactions.updateFollowup(application.id, token, sent.id, { embeds: sent.embeds });
}

export async function deploy() {
  const command = new build.SlashCommandBuilder()
    .addStringOption((option) => option.setAutocomplete(true))
    .addChannelOption((option) => option.addChannelTypes(api.ChannelType.GuildText));
  const nested = new build.SlashCommandBuilder().addSubcommand((sub) => sub);
  await guildCommands.replaceAll(application.id, guild.id, [command.toJSON(), nested.toJSON()]);
  await commands.update(application.id, id, command.toJSON());
  await commands.create(application.id, {
    name: "ban",
    description: "Bans a user",
    nsfw: false,
    default_member_permissions: Permission.BanMembers,
    contexts: [api.InteractionContextType.Guild],
    options: [new build.SlashCommandUserOption().toJSON()],
  });
  for (const each of await commands.list(application.id)) {
    await guildCommands.create(each.application_id, guild.id, each);
    await commands.update(each.application_id, each.id, each);
  }
  const { permissions } = await guildCommands.getPermissions(application.id, guild.id, id);
  await guildCommands.setPermissions(id, id, id, { permissions }, { auth: { bearer: "token" } });
}

export async function hooks() {
  const hook = await webhooks.create(channel.id, { name: "relay" });
  if (hook.token) await webhooks.execute(hook.id, hook.token, message, { thread_id: channel.id });
  for (const each of await webhooks.listForChannel(channel.id)) {
    if (each.type === 1 && each.token) await webhooks.deleteWithToken(each.id, each.token);
    if (each.channel_id) await webhooks.update(each.id, { channel_id: each.channel_id });
  }
  const invite = await invites.create(channel.id, { max_age: 0, role_ids: member.roles });
  console.log(invite?.code);
  for (const each of await invites.listForGuild(guild.id)) console.log(each.uses, each.inviter?.id);
}

export async function eventsAndVoice() {
  const event = await scheduledEvents.create(guild.id, {
    name: "party",
    entity_type: api.GuildScheduledEventEntityType.Voice,
    privacy_level: api.GuildScheduledEventPrivacyLevel.GuildOnly,
    channel_id: channel.id,
    scheduled_start_time: now,
    recurrence_rule: {
      start: now,
      frequency: api.GuildScheduledEventRecurrenceRuleFrequency.Weekly,
      by_weekday: [api.GuildScheduledEventRecurrenceRuleWeekday.Friday],
    },
  });
  await scheduledEvents.update(guild.id, event.id, {
    status: api.GuildScheduledEventStatus.Active,
  });
  const { image: _hash, ...copy } = event;
  await scheduledEvents.create(id, copy);
  for await (const fan of scheduledEvents.listUsers.all(guild.id, event.id)) {
    await members.addRole(guild.id, fan.user_id, id);
  }
  const state = await voice.getState(guild.id, member.user.id);
  await members.update(guild.id, state.user_id, { channel_id: null, mute: state.mute });
  await voice.updateCurrentState(guild.id, { channel_id: state.channel_id, suppress: false });
  const stage = await discord.stageInstances.create({
    channel_id: channel.id,
    topic: "a",
    guild_scheduled_event_id: event.id,
    privacy_level: api.StageInstancePrivacyLevel.GuildOnly,
  });
  await discord.stageInstances.update(stage.channel_id, stage);
  for (const sound of (await discord.soundboard.list(guild.id)).items) {
    const { sound_id, guild_id } = sound;
    await discord.soundboard.send(channel.id, { sound_id, source_guild_id: guild_id });
    await discord.soundboard.update(guild.id, sound_id, sound);
  }
}

export async function expressions() {
  const image = await dataUri(file);
  const emoji = await emojis.create(guild.id, { name: "a", image });
  await emojis.update(guild.id, emoji.id, { roles: emoji.roles });
  await messages.create(id, {
    poll: { question: { text: "a" }, answers: [{ poll_media: { emoji } }] },
  });
  const sticker = await stickers.create(guild.id, { name: "a", tags: "b", file });
  await stickers.update(sticker.guild_id, sticker.id, sticker);
}

export async function logIn() {
  const client = { client_id: application.id, client_secret: "secret" };
  const grant = await oauth2.exchangeCode({ ...client, code: "code", redirect_uri: "uri" });
  const auth = { bearer: grant.access_token };
  const user = await users.getCurrent({ auth });
  for await (const each of guilds.list.all({ auth })) {
    if (BigInt(each.permissions) & Permission.ManageGuild)
      await members.getCurrent(each.id, { auth });
  }
  await members.add(guild.id, user.id, { access_token: grant.access_token });
  await oauth2.refreshToken({ ...client, refresh_token: grant.refresh_token });
  await oauth2.revoke({ ...client, token: grant.access_token });
  const { roleConnections, entitlements, skus } = discord;
  await roleConnections.setMetadata(application.id, await roleConnections.getMetadata(id));
  await roleConnections.update(application.id, { metadata: { level: "5" } }, { auth });
  await roleConnections.update(id, await roleConnections.get(id, { auth }), { auth });
  await discord.applications.updateCurrent({
    install_params: { scopes: [api.OAuth2Scopes.Bot], permissions: Permission.Administrator },
    integration_types_config: application.integration_types_config,
    event_webhooks_types: application.event_webhooks_types,
  });
  const sku_ids = (await skus.list(application.id)).map((sku) => sku.id);
  for await (const each of entitlements.list.all(application.id, { sku_ids, user_id: user.id })) {
    await entitlements.consume(each.application_id, each.id);
  }
}

// Whole bodies typed by discord-api-types, as a bot that is moving over has them.
declare function body<Body>(): Body;
await messages.create(id, body<api.RESTPostAPIChannelMessageJSONBody>());
await messages.update(id, id, body<api.RESTPatchAPIChannelMessageJSONBody>());
await webhooks.execute(id, id, body<api.RESTPostAPIWebhookWithTokenJSONBody>());
await commands.replaceAll(id, body<api.RESTPutAPIApplicationCommandsJSONBody>());
await interactions.respond(id, id, {
  type: 4,
  data: body<api.APIInteractionResponseCallbackData>(),
});
await members.update(id, id, body<api.RESTPatchAPIGuildMemberJSONBody>());

// The wrong id, one argument at a time.
// @ts-expect-error
await members.addRole(guild.id, member.roles[0]!, member.user.id);
// @ts-expect-error
await messages.delete(message.id, message.channel_id);
// @ts-expect-error
await interactions.createFollowup(message.author.id, "token", {});
// @ts-expect-error
await guildCommands.list(guild.id, application.id);
// @ts-expect-error
await messages.list(channel.id, { before: channel.id });
// @ts-expect-error
await messages.create(id, { allowed_mentions: { users: member.roles } });
// @ts-expect-error
await members.update(guild.id, id, { channel_id: guild.id });
// @ts-expect-error
await guilds.getPruneCount(guild.id, { include_roles: member.user.id });
// @ts-expect-error
await invites.create(channel.id, { role_ids: guild.id });
// @ts-expect-error
await discord.entitlements.list(application.id, { sku_ids: guild.id });
// @ts-expect-error
await channels.update(id, { permission_overwrites: [{ id: member.user.id, type: 0 }] });
// @ts-expect-error
await users.get(guild.id);
