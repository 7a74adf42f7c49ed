import { appends } from "../client/bodies/body.ts";
import { plainOf, repairSurrogates } from "../client/bodies/json.ts";
import { addNonce } from "../client/bodies/nonce.ts";
import type { PreparedRequest } from "../client/calls/prepared-request.ts";
import { type Repeat, repeatOf } from "../client/responses/retry.ts";
import { encodeMultipart, type FormPart, newBoundary } from "../http/multipart.ts";
import { type Located, locate } from "../locate.ts";
import { credentialsBehind } from "../routing/credentials.ts";
import { limitedRoute, type Queueing } from "../routing/limited-route.ts";
import { lanesUnderAttach } from "./order.ts";
import type { BotRequest, FetchOptions, ResolvedRequest } from "./rest-manager.ts";

type Fields = Record<string, unknown>;

/** What is read from a call as the bot makes it, before the bot can change its objects. */
export interface InspectedCall {
  /** For discord.js to encode: the bot's own request, or a copy with a nonce. */
  readonly request: BotRequest;
  readonly target: Located;
  /** The fields of a JSON body. */
  readonly fields: Fields | undefined;
  readonly repeat: Repeat;
  /** A nonce that we added. */
  readonly nonce: unknown;
}

export function inspectCall(request: BotRequest): InspectedCall {
  const method = request.method.toUpperCase();
  const target = locate(method, request.fullRoute);
  const { compiled } = target;
  const fields = fieldsOf(request);
  let hasNonce = false;
  let nonce: unknown;
  if (compiled.wire.nonce && fields) {
    const isUnset = fields.nonce == null;
    // discord.js sends `enforce_nonce: false` with every message that has no nonce.
    if (isUnset) fields.enforce_nonce = undefined;
    hasNonce = addNonce(fields);
    if (isUnset) [request, nonce] = [{ ...request, body: fields }, fields.nonce];
  }
  const isAppend = appends(compiled, fields ?? {}, !!request.files?.length);
  const repeat = repeatOf(compiled, { hasNonce, appends: isAppend });
  return { request, target, fields, repeat, nonce };
}

function fieldsOf({
  body,
  files,
  passThroughBody,
  appendToFormData,
}: BotRequest): Fields | undefined {
  if (files?.length ? appendToFormData : passThroughBody) return undefined;
  const plain = plainOf(body);
  if (typeof plain !== "object" || !plain || Array.isArray(plain)) return undefined;
  return Object.assign({}, plain as Fields);
}

export interface Sending extends Queueing {
  readonly maxOutageMs: number;
  readonly timeoutMs: number;
  readonly retries: number;
  readonly repeatWrites: boolean;
  readonly merge: boolean;
}

/** What `send` needs, from what discord.js has encoded. `path` follows the API's own path. */
export function prepareRequest(
  { request, target, fields, repeat }: InspectedCall,
  { fetchOptions }: ResolvedRequest,
  path: string,
  sending: Sending,
): PreparedRequest {
  const { compiled } = target;
  const { maxOutageMs, timeoutMs, retries, repeatWrites } = sending;
  const caller = credentialsBehind(authorizationOf(fetchOptions), compiled.route);
  const { headers, body } = encode(fetchOptions);
  const route = limitedRoute(target, fields, caller, sending);
  return {
    compiled,
    route: Object.assign(route, lanesUnderAttach(route, compiled, "bot"), { maxOutageMs }),
    method: fetchOptions.method,
    path,
    headers,
    body,
    repeat,
    repeatWrites,
    // A call with a dispatcher of its own goes by another way than the rest.
    merge: sending.merge && !Object(request).dispatcher,
    retries,
    rateLimitRetries: Infinity,
    timeoutMs,
    signal: request.signal,
    isHeld: true,
    // `sendBotCall` sets these. A field that is added later takes more room.
    control: undefined,
    onAttempt: undefined,
    onAnswerBytes: undefined,
  };
}

/** Repairs the JSON that discord.js has made of a body, as a typed call's is. */
export function repaired(request: BotRequest, resolved: ResolvedRequest): ResolvedRequest {
  const { fetchOptions } = resolved;
  const { body } = fetchOptions;
  if (typeof body === "string" && !request.passThroughBody) {
    const json = repairSurrogates(body);
    if (json !== body) return { ...resolved, fetchOptions: { ...fetchOptions, body: json } };
  } else if (body instanceof FormData && request.files?.length) {
    const json = body.get("payload_json");
    if (typeof json === "string") body.set("payload_json", repairSurrogates(json));
  }
  return resolved;
}

/** With `auth: false`, a call can bring a header of its own, in any letter case. */
function authorizationOf({ headers }: FetchOptions): string | undefined {
  const named = (name: string): boolean => name.toLowerCase() === "authorization";
  return headers.Authorization ?? headers[Object.keys(headers).find(named) ?? ""];
}

/** A body that is neither text nor a form is left to `makeRequest`. */
function encode({ headers, body }: FetchOptions): Pick<PreparedRequest, "headers" | "body"> {
  if (!(body instanceof FormData))
    return { headers, body: typeof body === "string" ? body : undefined };
  const parts = Array.from(body, ([field, value]): FormPart => {
    // Forms end their lines with CRLF.
    if (typeof value === "string") return { field, content: value.replace(/\r\n?|\n/g, "\r\n") };
    const type = value.type || "application/octet-stream";
    return { field, filename: value.name, type, content: [value] };
  });
  const boundary = newBoundary();
  return {
    headers: { ...headers, "content-type": `multipart/form-data; boundary=${boundary}` },
    body: encodeMultipart(parts, boundary),
  };
}
