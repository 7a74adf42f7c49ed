import type { Answer } from "../api/answer.ts";
import type { Call } from "../api/call.ts";
import type { KnownRoute } from "../api/catalog.ts";
import { fieldsOf, textOf } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import { contextOf, type Context } from "../store/context.ts";
import type { Kind } from "../store/store.ts";
import type { World } from "../store/world.ts";
import { audit, AUDITED, listAuditLog } from "./audit-log.ts";
import { CHANNELS } from "./channels.ts";
import { COMMANDS } from "./commands.ts";
import { FEATURES } from "./features.ts";
import { GATEWAY } from "./gateway.ts";
import type { Behaviours } from "./generic.ts";
import { GUILDS } from "./guilds.ts";
import { MESSAGES } from "./messages.ts";
import { OAUTH2 } from "./oauth2.ts";
import { PINS } from "./pins.ts";
import { REACTIONS } from "./reactions.ts";
import { sampleAnswer } from "./sample-answers.ts";
import { answerUnstored, requireKnownIds } from "./strict.ts";
import { THREADS } from "./threads.ts";
import { WEBHOOKS } from "./webhooks.ts";

/** The routes for which a sample of the result is never enough. */
const ALWAYS: Behaviours = {
  ...MESSAGES,
  ...GATEWAY,
  "POST /channels/{}/webhooks": WEBHOOKS["POST /channels/{}/webhooks"]!,
  ...OAUTH2,
};

const WITH_STORE: Behaviours = {
  ...ALWAYS,
  ...GUILDS,
  ...CHANNELS,
  ...THREADS,
  ...PINS,
  ...REACTIONS,
  ...WEBHOOKS,
  ...COMMANDS,
  ...FEATURES,
  "GET /guilds/{}/audit-logs": listAuditLog,
};

/** Does what Discord would do, and answers as it would. */
export function behave(world: World, route: KnownRoute, call: Call, body: unknown): Answer {
  const { changes, enabled } = world.store;
  const context = contextOf(world, route, call, body);
  const run = (): Answer => act(context);
  // A webhook's token is nobody's, and so leaves no entry in the audit log.
  const isAudited = enabled && call.method !== "GET" && call.params.webhook_token === undefined;
  const kind = isAudited && AUDITED[route.operation.name.split(".")[0]!];
  return kind ? changes.watch(run, (made) => audit(context, kind, made)) : changes.action(run);
}

function act(context: Context): Answer {
  const { world, store, route, call } = context;
  if (store.enabled) {
    // Every route under a guild or a channel goes with it, whether or not its data is stored.
    const channelId = world.channelOf(call);
    if (call.params.guild_id !== undefined) store.named("guild", [call.params.guild_id]);
    // The channel behind a token need not have been seeded.
    const inRequest = call.params.channel_id ?? call.query.thread_id;
    if (channelId !== undefined && (inRequest || store.isGone("channel", [channelId])))
      store.refuseIfLacking("channel", [channelId]);
    refuseIfLeft(context);
  }
  if (store.strict) requireKnownIds(context);
  const behaviour = (store.enabled ? WITH_STORE : ALWAYS)[route.key];
  if (behaviour) return behaviour(context);
  return store.strict ? answerUnstored(context) : sampleAnswer(world, route, call);
}

/** What is in a guild outlasts the bot's leaving, for a test to read and a webhook's token to use. */
function refuseIfLeft({ store, call, params, body }: Context): void {
  if (params.webhook_token !== undefined) return;
  const named: [Kind, unknown][] = [
    ["channel", params.channel_id],
    ["channel", body.channel_id ?? body.webhook_channel_id],
    ["channel", fieldsOf(body.message_reference).channel_id],
    ["webhook", params.webhook_id],
    // Anyone may read an invite.
    ["invite", call.method !== "GET" && params.code],
  ];
  for (const [kind, id] of named) {
    const guildId = id && store.find(kind, [textOf(id)])?.value.guild_id;
    if (guildId && store.isGone("guild", [textOf(guildId)])) refuse(403, 50001, "Missing Access");
  }
}

/** An interaction that a test's handler took the answer to can be followed up. */
export function noteOverride(world: World, call: Call, body: unknown): void {
  if (call.params.interaction_token === undefined) return;
  const interaction = world.interactions.of(call);
  if (!interaction.answer) world.interactions.answer(interaction, fieldsOf(body));
}
