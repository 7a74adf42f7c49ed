import type { Membership } from "../limiter/store.ts";
import { encodeBody, JSON_TYPE } from "./body.ts";
import { Call, LateCall } from "./call.ts";
import { ANONYMOUS, type Credentials, credentialsOf } from "../routing/credentials.ts";
import { ArgumentError } from "../errors/errors.ts";
import type { Outgoing, Sender } from "./exchange.ts";
import { isInteraction, limitedRoute } from "../routing/limited-route.ts";
import {
  type BearerAuth,
  type CallOptions,
  type DefaultMentions,
  numberOption,
} from "./options.ts";
import type { CompiledEndpoint } from "../routing/compile.ts";
import { encodeQuery } from "./query.ts";
import { encodeText } from "../helpers/url-text.ts";
import { type ResolvedPath } from "../routing/path.ts";

/** One client's settings, checked. */
export interface Client extends Sender {
  readonly membership: Membership;
  /** Anonymous without a token. */
  readonly own: Credentials;
  /** The own caller's headers, shared by all its plain calls. */
  readonly headers: Outgoing["headers"];
  readonly jsonHeaders: Outgoing["headers"];
  readonly timeoutMs: number;
  readonly maxWaitMs: number;
  readonly allowedMentions: DefaultMentions | undefined;
}

export const USER_AGENT = "DiscordBot (https://www.npmjs.com/package/routecord, 0.1.0)";
const MAX_REASON = 512;

export function headersOf({ authorization }: Credentials, type?: string): Record<string, string> {
  const headers: Record<string, string> = { "user-agent": USER_AGENT, "accept-encoding": "gzip" };
  if (authorization) headers.authorization = authorization;
  if (type) headers["content-type"] = type;
  return headers;
}

/** Checks and encodes a call, and puts it in the queue. `query` is already encoded. */
export function startCall(
  client: Client,
  target: ResolvedPath,
  body: unknown,
  options: CallOptions,
  query: string,
): Promise<unknown> {
  const { compiled } = target;
  const { signal, reason } = options;
  if (typeof options !== "object")
    throw new ArgumentError("options", "must be an object", compiled.key);
  if (signal && !signal.addEventListener)
    throw new ArgumentError("signal", "must be an AbortSignal");
  const timeoutMs = numberOption("timeoutMs", options.timeoutMs, 1, client.timeoutMs);
  const queueing = {
    limits: client.membership.limits,
    maxWaitMs: numberOption("maxWaitMs", options.maxWaitMs, 0, client.maxWaitMs),
    priority: numberOption("priority", options.priority, -Infinity, 0),
    ordered: options.ordered,
  };
  const auditReason = reason ? encodeReason(compiled, reason) : undefined;
  query += encodeQuery(compiled, options);
  if (dropsComponents(target, body) && !query.includes("&with_components=")) {
    query += "&with_components=true";
  }
  checkAuth(compiled, options);
  const auth = compiled.tokenAt < 0 ? options.auth : undefined;
  const reader = typeof auth?.bearer === "function" ? bearerReader(auth) : undefined;
  const caller =
    reader ??
    (auth ? credentialsOf(auth.bearer, "Bearer", auth.identity) : ownCredentials(client, compiled));
  // Last, as it starts to read streams.
  const encoded = encodeBody(compiled, body, client.allowedMentions);
  const { type, buffering } = encoded;

  let headers = type ? client.jsonHeaders : client.headers;
  if (caller !== client.own || auditReason || (type && type !== JSON_TYPE)) {
    const own = (headers = headersOf(caller, type));
    if (auditReason) own["x-audit-log-reason"] = auditReason;
  }
  const outgoing: Outgoing = {
    compiled,
    route: limitedRoute(target, body, caller, queueing),
    path: query ? `${target.path}?${query.slice(1)}` : target.path,
    headers,
    body: encoded.body,
    repeat:
      compiled.idempotent && !encoded.appends ? "always" : encoded.hasNonce ? "nonce" : "never",
    timeoutMs,
    signal,
  };
  const start = (ready: Outgoing): Promise<unknown> =>
    new Promise((resolve) => {
      const call =
        reader || buffering
          ? new LateCall(client, ready, resolve, { buffering, bearer: reader?.read })
          : new Call(client, ready, resolve);
      call.start();
      if (reader) queueMicrotask(() => (reader.first = undefined));
    });
  if (!(reader?.first instanceof Promise)) return start(outgoing);
  // Limits follow the token, so the call cannot be queued until that is known.
  return reader.first.then((token) => {
    const { identity } = credentialsOf(token, "Bearer");
    return start({ ...outgoing, route: { ...outgoing.route, identity } });
  });
}

/** A call that meant to be a user's must never go out as the bot's. */
function checkAuth({ key }: CompiledEndpoint, options: CallOptions): void {
  if ("bearer" in options) throw new ArgumentError("bearer", "goes in auth: { bearer }", key);
  if (options.auth !== undefined && !options.auth?.bearer) {
    throw new ArgumentError("auth", "must be { bearer: token }, or left out for the bot", key);
  }
}

/** The client's token goes only where the route takes it. */
export function ownCredentials(
  { own }: Client,
  { route, wire, tokenAt, key }: CompiledEndpoint,
): Credentials {
  if (tokenAt >= 0 || wire.body === "form") return ANONYMOUS;
  const isOpen = route.auth.includes("none");
  const takesBot = route.auth.includes("bot") || route.auth.length === 0;
  if (own !== ANONYMOUS && (takesBot || (!isOpen && own.identity.startsWith("bearer:"))))
    return own;
  if (isOpen) return ANONYMOUS;
  throw takesBot
    ? new ArgumentError("token", "is needed for this route: pass it to createClient", key)
    : new ArgumentError("auth", "is needed: this route takes a bearer token, not a bot's", key);
}

interface BearerReader extends Credentials {
  readonly read: () => unknown;
  /** A reading taken to name the caller. It serves the first attempt only if that leaves at once. */
  first: unknown;
}

/** Has no credential: a pause would also refuse the token that the next refresh brings. */
function bearerReader({ bearer, identity }: BearerAuth): BearerReader {
  const read = bearer as () => unknown;
  const first = identity === undefined ? read() : undefined;
  if (first instanceof Promise) {
    first.catch(() => {});
    identity = "";
  }
  const reader: BearerReader = {
    identity:
      identity === undefined ? credentialsOf(first, "Bearer").identity : `bearer:${identity}`,
    first,
    read: () => reader.first ?? read(),
  };
  return reader;
}

function encodeReason(compiled: CompiledEndpoint, reason: unknown): string {
  if (typeof reason === "string" && Array.from(reason).length <= MAX_REASON)
    return encodeText(reason);
  throw new ArgumentError(
    "reason",
    `must be a string of at most ${MAX_REASON} characters`,
    compiled.key,
  );
}

/** A webhook that no app owns ignores components, silently, unless asked not to. */
function dropsComponents(target: ResolvedPath, body: unknown): boolean {
  if (target.compiled.tokenAt < 0 || target.compiled.wire.message !== true) return false;
  return !!(body as { components?: unknown } | undefined)?.components && !isInteraction(target);
}
