import type { Client } from "../../generated/index.ts";
import { withMiddleware } from "../client/calls/middleware.ts";
import type { DefaultMentions } from "../client/calls/options.ts";
import { configure, defaultStore } from "../client/create-client.ts";
import { send } from "../client/sending/send.ts";
import { ArgumentError } from "../errors/errors.ts";
import { explicitLimits } from "../limiter/core/protocol/limits.ts";
import type { Attachment, AttachOptions } from "./attachment.ts";
import { queueRequest } from "./queue-request.ts";
import { findRest, type Library, override, type RestManager } from "./rest-manager.ts";
import { followToken } from "./token.ts";
import { transportFor } from "./transport.ts";
import { typedClient } from "./typed-calls.ts";
import { WaitReporter } from "./wait-reporter.ts";

export type { AttachOptions };

interface RestLike {
  queueRequest(request: never): Promise<unknown>;
  setToken(token: string): unknown;
}

/** A `REST` of @discordjs/rest 2, or what holds one: a discord.js 14 `Client` or `WebhookClient`. */
export type Attachable = RestLike | { readonly rest: RestLike };

/** In the global registry, so that a second copy of routecord sees it too. */
const ATTACHED = Symbol.for("routecord.attached");

type Marked = RestManager & { [ATTACHED]?: { typed: Client; options: AttachOptions } };

/** Options of `createClient` that would part the typed calls from the bot's, and where they go. */
const SET_ON_THE_REST = {
  token: "client.login() or rest.setToken()",
  baseUrl: "the REST's api and version options",
  dispatcher: "the REST's agent option",
  fetch: "the REST's makeRequest option",
};

/**
 * Sends every REST call of a discord.js bot through routecord's limiter. The bot's results, errors
 * and events stay those of discord.js. Returns a client for typed calls on the same token and limits.
 */
export function attach(client: Attachable, options: AttachOptions = {}): Client {
  const { rest, library } = findRest(client);
  checkOptions(options);
  const earlier = (rest as Marked)[ATTACHED];
  if (earlier) {
    warnOfIgnored(options, earlier.options);
    return earlier.typed;
  }
  checkQueue(rest, library);

  const { api, version, timeout, retries } = rest.options;
  const store = options.store ?? defaultStore();
  const context = configure(transportFor(rest, library), {
    ...options,
    store,
    // Limits belong to a token, which may not be set yet.
    limits: undefined,
    baseUrl: `${api}/v${version}`,
    timeoutMs: options.timeoutMs ?? timeout,
    retries: options.retries ?? retries,
    allowedMentions: options.allowedMentions ?? mentionsOf(client),
  });

  // Nothing below can fail, and nothing above has changed the `REST`.
  const attachment: Attachment = {
    rest,
    library,
    options: { ...options },
    client: context,
    token: followToken(rest, context, store, explicitLimits(options.limits)),
    waits: new WaitReporter(),
    lastFailure: undefined,
  };
  let closed: Promise<unknown> | undefined;
  const ownQueue: RestManager["queueRequest"] = override(rest, "queueRequest", (request) =>
    closed ? closed.then(() => ownQueue(request)) : queueRequest(attachment, request),
  );
  Object.assign(rest.queueRequest, { [ATTACHED]: true });
  const typed = typedClient(attachment, (closing) => {
    closed ??= closing.catch(() => {});
    if ((rest as Marked)[ATTACHED]?.typed === typed) delete (rest as Marked)[ATTACHED];
  });
  const value = { typed, options: attachment.options };
  Object.defineProperty(rest, ATTACHED, { value, configurable: true });
  return typed;
}

function checkOptions(options: AttachOptions): void {
  if (typeof options !== "object" || !options) {
    throw new ArgumentError("options", "must be an object, as in { store }");
  }
  for (const [name, place] of Object.entries(SET_ON_THE_REST)) {
    if (Object(options)[name] === undefined) continue;
    throw new ArgumentError(name, `is not an option of attach: it comes from ${place}`);
  }
  withMiddleware(options.middleware, send);
  try {
    explicitLimits(options.limits);
  } catch (error) {
    throw new ArgumentError("limits", `cannot be used: ${(error as Error).message}`);
  }
}

/** Replacing a `queueRequest` of the bot's own would skip it silently. Ours stays after `close`. */
function checkQueue({ queueRequest }: RestManager, { REST }: Library): void {
  if (queueRequest === REST.prototype.queueRequest || ATTACHED in queueRequest) return;
  throw new ArgumentError(
    "client",
    "has a queueRequest of its own, which attach would skip: wrap it after attach, or override request instead",
  );
}

function warnOfIgnored(options: AttachOptions, first: AttachOptions): void {
  const ignored = Object.entries(options)
    .filter(([name, value]) => value !== undefined && value !== Object(first)[name])
    .map(([name]) => name);
  if (ignored.length === 0) return;
  process.emitWarning(
    `routecord is already attached to this client, so these options are ignored: ${ignored.join(", ")}`,
  );
}

/** A bot that keeps its messages from pinging everyone wants the same of its typed calls. */
function mentionsOf(client: object): DefaultMentions | undefined {
  const mentions = Object(client).options?.allowedMentions;
  if (!mentions) return undefined;
  const { parse, users, roles, repliedUser } = mentions;
  return { parse, users, roles, replied_user: repliedUser };
}
