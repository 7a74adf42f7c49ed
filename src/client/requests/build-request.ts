import { ArgumentError } from "../../errors/errors.ts";
import { booleanOption } from "../../errors/option-checks.ts";
import { encodeText } from "../../helpers/url-text.ts";
import type { Membership } from "../../limiter/store.ts";
import type { CompiledEndpoint } from "../../routing/compile.ts";
import { ANONYMOUS, type Credentials } from "../../routing/credentials.ts";
import { isInteraction, limitedRoute } from "../../routing/limited-route.ts";
import { type ResolvedPath } from "../../routing/path.ts";
import { encodeBody, JSON_TYPE } from "../bodies/body.ts";
import { plainOf } from "../bodies/json.ts";
import { encodeQuery } from "../bodies/query.ts";
import { type CallOptions, type DefaultMentions, numberOption } from "../calls/options.ts";
import type { PreparedRequest, SendContext } from "../calls/prepared-request.ts";
import { parseResponse } from "../responses/parse-response.ts";
import { repeatOf } from "../responses/retry.ts";
import { type UserCredentials, userCredentials } from "./bearer.ts";
import { callHeaders } from "./call-headers.ts";

/** One client's settings, checked. */
export interface ClientContext extends SendContext {
  readonly membership: Membership;
  /** Anonymous without a token. */
  readonly own: Credentials;
  /** The own caller's headers, shared by all its plain calls. */
  readonly headers: PreparedRequest["headers"];
  readonly jsonHeaders: PreparedRequest["headers"];
  readonly retries: number;
  readonly repeatWrites: boolean;
  readonly merge: boolean;
  readonly timeoutMs: number;
  readonly maxWaitMs: number;
  readonly allowedMentions: DefaultMentions | undefined;
}

export const USER_AGENT = "DiscordBot (https://www.npmjs.com/package/routecord, 0.3.0)";
const MAX_REASON = 512;

export function headersOf({ authorization }: Credentials, type?: string): Record<string, string> {
  const headers: Record<string, string> = { "user-agent": USER_AGENT, "accept-encoding": "gzip" };
  if (authorization) headers.authorization = authorization;
  if (type) headers["content-type"] = type;
  return headers;
}

/** Checks and encodes a call. `query` is already encoded. */
export function buildRequest(
  client: ClientContext,
  target: ResolvedPath,
  given: unknown,
  options: CallOptions,
  query: string,
): PreparedRequest {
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
    repeatable: false,
  };
  const repeatWrites = booleanOption("repeatWrites", options.repeatWrites, client.repeatWrites);
  const merge = booleanOption("merge", options.merge, client.merge);
  const maxAgeMs = numberOption("maxAgeMs", options.maxAgeMs, 0, 0);
  if (maxAgeMs && compiled.route.method !== "GET")
    throw new ArgumentError("maxAgeMs", "is only for reads", compiled.key);
  const auditReason = reason ? encodeReason(compiled, reason) : undefined;
  const extraHeaders = options.headers && callHeaders(compiled.key, options.headers);
  const body = plainOf(given);
  query += encodeQuery(compiled, options);
  if (dropsComponents(target, body) && !query.includes("&with_components=")) {
    query += "&with_components=true";
  }
  checkAuth(compiled, options);
  const auth = compiled.tokenAt < 0 ? options.auth : undefined;
  const caller: UserCredentials = auth ? userCredentials(auth) : ownCredentials(client, compiled);
  // Last, as it starts to read streams.
  const encoded = encodeBody(compiled, body, client.allowedMentions);
  const { type, buffering } = encoded;
  const repeat = repeatOf(compiled, encoded);
  queueing.repeatable = repeat !== "never" || repeatWrites;

  let headers = type ? client.jsonHeaders : client.headers;
  if (caller !== client.own || auditReason || (type && type !== JSON_TYPE)) {
    const own = (headers = headersOf(caller, type));
    if (auditReason) own["x-audit-log-reason"] = auditReason;
  }
  if (extraHeaders) headers = { ...headers, ...extraHeaders };
  const request: PreparedRequest = {
    compiled,
    route: limitedRoute(target, body, caller, queueing),
    path: query ? `${target.path}?${query.slice(1)}` : target.path,
    headers,
    body: encoded.body,
    repeat,
    retries: client.retries,
    timeoutMs,
    parse: parseResponse,
  };
  // Most calls have none of these, and each field adds to the size of a queued call.
  if (!signal && !buffering && !auth && !repeatWrites && merge && !maxAgeMs) return request;
  const { bearer, pendingIdentity } = caller;
  return Object.assign(request, {
    signal,
    buffering,
    bearer,
    pendingIdentity,
    repeatWrites,
    merge,
    maxAgeMs,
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
  { own }: ClientContext,
  { route, wire, tokenAt, key }: CompiledEndpoint,
): Credentials {
  if (tokenAt >= 0 || wire.body === "form") return ANONYMOUS;
  const isOpen = route.auth.includes("none");
  const takesBot = route.auth.includes("bot") || route.auth.length === 0;
  if (own !== ANONYMOUS && (takesBot || (!isOpen && own.identity.startsWith("bearer:"))))
    return own;
  if (isOpen) return ANONYMOUS;
  throw takesBot
    ? new ArgumentError(
        "token",
        "is needed for this route: pass it to createClient, or after attach call login or setToken",
        key,
      )
    : new ArgumentError("auth", "is needed: this route takes a bearer token, not a bot's", key);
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
