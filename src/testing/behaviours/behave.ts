import { json, type Answer } from "../api/answer.ts";
import type { Call } from "../api/call.ts";
import type { KnownRoute } from "../api/catalog.ts";
import { contextOf } from "../store/context.ts";
import { fieldsOf } from "../api/fields.ts";
import { sampleAnswer, sampleResult } from "./sample-answers.ts";
import type { World } from "../store/world.ts";
import { CHANNELS } from "./channels.ts";
import { COMMANDS } from "./commands.ts";
import { GATEWAY } from "./gateway.ts";
import type { Behaviours } from "./generic.ts";
import { GUILDS } from "./guilds.ts";
import { MESSAGES } from "./messages.ts";
import { PINS } from "./pins.ts";
import { REACTIONS } from "./reactions.ts";
import { THREADS } from "./threads.ts";
import { WEBHOOKS } from "./webhooks.ts";

/** The routes for which a sample of the result is never enough. */
const ALWAYS: Behaviours = {
  ...MESSAGES,
  ...GATEWAY,
  "POST /channels/{}/webhooks": WEBHOOKS["POST /channels/{}/webhooks"]!,
  "POST /oauth2/token": ({ world, route, call, body }) => {
    const id = world.nextId();
    const tokens = { access_token: `access-token-${id}`, refresh_token: `refresh-token-${id}` };
    const grant = { token_type: "Bearer", expires_in: 604_800, scope: body.scope ?? "identify" };
    return json(sampleResult(world, route, call, { ...tokens, ...grant }));
  },
  "POST /oauth2/token/revoke": ({ world, store, route, call, body }) => {
    if (store.enabled) world.credentials.revoked.add(String(body.token));
    return sampleAnswer(world, route, call);
  },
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
};

/** Does what Discord would do, and answers as it would. */
export function behave(world: World, route: KnownRoute, call: Call, body: unknown): Answer {
  return world.store.changes.action(() => act(world, route, call, body));
}

function act(world: World, route: KnownRoute, call: Call, body: unknown): Answer {
  const { store } = world;
  if (store.enabled) {
    // Every route under a guild or a channel goes with it, whether or not its data is stored.
    const channelId = world.channelOf(call);
    if (call.params.guild_id !== undefined) store.get("guild", [call.params.guild_id]);
    if (channelId !== undefined) store.refuseIfGone("channel", [channelId]);
  }
  const behaviour = (store.enabled ? WITH_STORE : ALWAYS)[route.key];
  return behaviour?.(contextOf(world, route, call, body)) ?? sampleAnswer(world, route, call);
}

/** An interaction that a test's handler took the answer to can be followed up. */
export function noteOverride(world: World, call: Call, body: unknown): void {
  if (call.params.interaction_token !== undefined)
    world.interactions.of(call).answer ??= fieldsOf(body);
}
