import type { Shape } from "../../route-index/schemas.ts";
import type { Call } from "../api/call.ts";
import type { KnownRoute } from "../api/catalog.ts";
import { contextOf } from "../store/context.ts";
import type { World } from "../store/world.ts";
import { checkChannelTypes } from "./channel-types.ts";
import { CHANNEL_RULES, checkArchived } from "./channels.ts";
import { COMMAND_RULES } from "./commands.ts";
import { checkWebhookComponents } from "./components.ts";
import { GUILD_RULES } from "./guilds.ts";
import { checkBulkDeleteSize, checkMessage, MESSAGE_RULES } from "./messages.ts";
import { POLL_RULES } from "./polls.ts";
import { refuseIfAny, type Checks } from "./problems.ts";
import { EVENT_RULES } from "./scheduled-events.ts";
import { readValue, type Reading } from "./shapes.ts";
import { checkToken } from "./tokens.ts";
import { checkUploads } from "./uploads.ts";

/** The rules that a schema cannot state. Each names its page of Discord's docs. */
const RULES: Checks = {
  ...MESSAGE_RULES,
  ...CHANNEL_RULES,
  ...GUILD_RULES,
  ...COMMAND_RULES,
  ...EVENT_RULES,
  ...POLL_RULES,
};

/** Throws a `Refusal` where Discord would refuse the call. Returns the body as Discord reads it. */
export function validate(world: World, route: KnownRoute, call: Call): unknown {
  const sent = contextOf(world, route, call, call.body);
  checkUploads(sent);
  checkToken(sent);
  checkBulkDeleteSize(sent);

  const body = readRequest(world, route, call);
  const context = contextOf(world, route, call, body);
  checkChannelTypes(context);
  checkArchived(context);
  checkWebhookComponents(context);
  checkMessage(context);
  refuseIfAny([...(RULES[route.key]?.(context) ?? [])]);
  return body;
}

function readRequest({ samples, store }: World, { operation }: KnownRoute, call: Call): unknown {
  const signature = operation.aliases?.find(({ name }) => name === call.name) ?? operation;
  const reading: Reading = {
    resolve: (shape: Shape) => samples.resolve(shape),
    files: call.files.map(({ field }) => field),
    nameOf: (shape: Shape) => samples.nameOf(shape),
    store,
    problems: [],
  };
  if (signature.query) readValue(signature.query, call.query, [], reading);
  // The OAuth2 forms may have their credentials in a header instead.
  const checked = signature.body && !call.headers.authorization?.startsWith("Basic ");
  const body = checked ? readValue(signature.body!, call.body ?? {}, [], reading) : call.body;
  refuseIfAny(reading.problems);
  return body;
}
