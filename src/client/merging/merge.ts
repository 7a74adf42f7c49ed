// Tells the limiter which calls one request can serve, going by the requests as they are encoded.
import type { Merge } from "../../limiter/core/protocol/protocol.ts";
import type { PreparedRequest, SendContext } from "../calls/prepared-request.ts";
import type { AttemptResult } from "../responses/attempt-result.ts";
import { jsonOrText } from "../responses/discord-error.ts";
import type { History, Step } from "../responses/retry.ts";

type Fields = Record<string, unknown>;

/** How a request ended, for the calls that it also served. */
export interface SharedAnswer {
  readonly attempt: AttemptResult;
  readonly next: Step;
}

const TYPING: Merge = { type: "typing" };
const POST: Merge = { type: "post" };
/** What a later edit does with these depends on what an earlier one did. */
const SAME_FIELDS = ["flags", "attachments"];
const decoder = new TextDecoder();

export function mergeOf(context: SendContext, request: PreparedRequest): Merge | undefined {
  const { merge: type } = request.compiled.wire;
  if (request.merge === false || request.bearer) return undefined;
  if (type === "edit") return new Edit(context, request);
  if (type) return type === "post" ? POST : TYPING;
  const key = readKeyOf(context, request);
  return key === undefined ? undefined : { type: "read", key };
}

/** The same for identical reads of one client. It holds the token. */
export function readKeyOf(context: SendContext, request: PreparedRequest): string | undefined {
  const { compiled, method = compiled.route.method, body, bearer, path } = request;
  if (method !== "GET" || body !== undefined || bearer) return undefined;
  return `${senderOf(context, request)}${path}`;
}

/** All but the path that two requests must have in common. */
function senderOf(context: SendContext, request: PreparedRequest): string {
  const { calls, origin, basePath, headers: ownHeaders } = context;
  const { headers, timeoutMs, parse } = request;
  // A client's own headers always go to one place, and a short key is much quicker to look up.
  if (headers === ownHeaders) return `${calls.id} ${timeoutMs} `;
  return `${calls.id} ${timeoutMs} ${!parse} ${JSON.stringify(headers)} ${origin}${basePath}`;
}

/** Its body is read only if another edit follows it, so one that merges with nothing costs little. */
class Edit {
  readonly type = "edit";
  readonly #context: SendContext;
  readonly #request: PreparedRequest;
  #read: { readonly fields: Fields | undefined; readonly key: string } | undefined;

  constructor(context: SendContext, request: PreparedRequest) {
    this.#context = context;
    this.#request = request;
  }

  replaces(other: Merge): boolean {
    if (!(other instanceof Edit)) return false;
    const [earlier, { fields, key }] = [other.#describe(), this.#describe()];
    if (!fields || !earlier.fields || key !== earlier.key) return false;
    return Object.keys(earlier.fields).every((name) => name in fields);
  }

  #describe(): { readonly fields: Fields | undefined; readonly key: string } {
    if (this.#read) return this.#read;
    const request = this.#request;
    const fields = replaceableFieldsOf(request);
    const same = JSON.stringify(
      SAME_FIELDS.map((name) => [name in (fields ?? {}), fields?.[name]]),
    );
    const key = `${senderOf(this.#context, request)}${request.path} ${same}`;
    return (this.#read = { fields, key });
  }
}

function replaceableFieldsOf(request: PreparedRequest): Fields | undefined {
  const { body, repeat, compiled } = request;
  // One that may not be repeated adds a file.
  if (repeat !== "always" || body === undefined) return undefined;
  const text = typeof body === "string" ? body : decode(body as readonly Uint8Array[]);
  const fields = jsonOrText(text) as Fields;
  if (Object(fields) !== fields || Array.isArray(fields) || fields.poll) return undefined;
  const { mergeFields } = compiled.wire;
  return Object.keys(fields).every((name) => mergeFields?.includes(name) ?? true)
    ? fields
    : undefined;
}

function decode(chunks: readonly Uint8Array[]): string {
  return chunks
    .map((chunk, at) => decoder.decode(chunk, { stream: at < chunks.length - 1 }))
    .join("");
}

/**
 * What a call's last attempt means for those that it served. Undefined has one of them go after
 * all: an edit that was certainly not applied, or a read that gave up for reasons of its own.
 */
export function answerToShare(
  { type }: Merge,
  history: History,
  attempt: AttemptResult,
  next: Step,
  wasCutShort: boolean,
): SharedAnswer | undefined {
  if (next.type === "retry" || type === "post") return undefined;
  const isOwn =
    type === "edit"
      ? history.maybeAppliedAtMs === undefined
      : wasCutShort || attempt.outcome?.type === "throttled" || attempt.response?.status === 202;
  return next.type === "fail" && isOwn ? undefined : { attempt, next };
}
