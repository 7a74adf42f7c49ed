import { ArgumentError } from "../../errors/errors.ts";
import { CALL_OPTION_NAMES } from "../../errors/option-checks.ts";
import { encodeMultipart, type FormPart, newBoundary } from "../../http/multipart.ts";
import type { Body } from "../../http/transport.ts";
import type { CompiledEndpoint } from "../../routing/compile.ts";
import type { DefaultMentions } from "../calls/options.ts";
import { Buffering } from "../uploads/buffering.ts";
import { type FilePart, filePart, isFile } from "../uploads/upload.ts";
import { plainOf, toJson } from "./json.ts";
import { addNonce } from "./nonce.ts";
import { encodeField } from "./query.ts";

type Fields = Record<string, unknown>;

export interface EncodedBody {
  readonly type?: string;
  readonly body?: Body;
  /** Set instead of `body` while streams are read. */
  readonly buffering?: Buffering;
  /** Discord will drop a second copy. */
  readonly hasNonce?: boolean;
  /** See `appends`. */
  readonly appends?: boolean;
}

export const JSON_TYPE = "application/json";
const NO_BODY: EncodedBody = {};
const OPTION_NAMES = new Set(CALL_OPTION_NAMES);
/** The interaction callbacks that carry a message. */
const NEW_MESSAGE = 4;
const UPDATE_MESSAGE = 7;

/**
 * Encodes at the call, so that later changes to the caller's object reach no attempt. `given` has
 * been through `plainOf`.
 */
export function encodeBody(
  compiled: CompiledEndpoint,
  given: unknown,
  mentions?: DefaultMentions,
): EncodedBody {
  const { wire, key } = compiled;
  if (given === undefined && wire.body !== "object" && !wire.fields) return NO_BODY;
  if (compiled.route.method === "GET") throw new ArgumentError("body", "cannot go with a GET", key);
  const plain = given ?? {};
  // A FormData, Blob, Map or the like has a tag, and would be sent as `{}`.
  if (typeof plain !== "object" || Symbol.toStringTag in (plain as object)) {
    throw new ArgumentError("body", "must be a plain object or an array", key);
  }
  if (Array.isArray(plain)) return encodeList(compiled, plain);
  // V8 is several times slower to add a field to an object made by spreading.
  const fields: Fields = Object.assign({}, plain, wire.fields);
  refuseOptions(compiled, fields);
  if (wire.body === "form") return encodeForm(compiled, fields);

  const hasNonce = !!wire.nonce && addNonce(fields);
  if (mentions && carriesMessage(compiled, fields))
    messageOf(compiled, fields).allowed_mentions ??= mentions;

  const { upload } = wire;
  const files =
    typeof upload === "object" ? takePart(key, upload, fields) : takeFiles(compiled, fields);
  const isAppend = appends(compiled, fields, !!files?.length);
  if (!files?.length) {
    return { type: JSON_TYPE, body: toJson(key, fields), hasNonce, appends: isAppend };
  }

  const form: FormPart[] =
    typeof upload === "object" && upload.plain
      ? plainParts(key, fields)
      : [{ field: "payload_json", type: JSON_TYPE, content: toJson(key, fields) }];
  const boundary = newBoundary();
  const type = `multipart/form-data; boundary=${boundary}`;
  const encoded = { type, hasNonce, appends: isAppend };
  return files.some((file) => file.stream)
    ? { ...encoded, buffering: new Buffering(key, form, files, boundary) }
    : { ...encoded, body: encodeMultipart([...form, ...files], boundary) };
}

/** Whether a second copy would add something again, even on a route that is safe to repeat. */
export function appends({ wire }: CompiledEndpoint, fields: Fields, hasFiles: boolean): boolean {
  if (wire.alreadyDone) return false;
  // A named part replaces the one file that there is.
  if (hasFiles) return typeof wire.upload !== "object";
  // A DM is opened once however often it is asked for, but each group DM is new.
  if (fields.access_tokens || fields.uploaded_filename) return true;
  const { attachments } = fields;
  return Array.isArray(attachments) && attachments.some(namesUpload);
}

function namesUpload(attachment: unknown): boolean {
  return !!(plainOf(attachment) as Fields | null)?.uploaded_filename;
}

/** Discord ignores a field that it does not know, so an option in the body would be lost. */
function refuseOptions({ key, optionNamesInBody }: CompiledEndpoint, fields: Fields): void {
  for (const name in fields) {
    const value = fields[name];
    if (!OPTION_NAMES.has(name) || value == null) continue;
    // Where the body may have such a field, only a value that is plainly an option is refused.
    const mayBeField = optionNamesInBody === "any" || optionNamesInBody.includes(name);
    if (mayBeField && !(value instanceof AbortSignal || (value as Fields).bearer)) continue;
    throw new ArgumentError(name, "goes in the options, the argument after the body", key);
  }
}

function encodeList(compiled: CompiledEndpoint, items: readonly unknown[]): EncodedBody {
  // First, as it turns a builder's own error into an ArgumentError.
  const body = toJson(compiled.key, items);
  for (const item of items) {
    if (typeof item === "object") refuseOptions(compiled, plainOf(item) as Fields);
  }
  return { type: JSON_TYPE, body };
}

/** OAuth2 separates a list of scopes with spaces. */
function encodeForm(compiled: CompiledEndpoint, fields: Fields): EncodedBody {
  const pairs = Object.entries(fields).map(([name, value]) =>
    encodeField(compiled, name, Array.isArray(value) ? value.join(" ") : value),
  );
  return { type: "application/x-www-form-urlencoded", body: pairs.join("").slice(1) };
}

function carriesMessage({ wire: { message } }: CompiledEndpoint, fields: Fields): boolean {
  if (message === "data" && fields.type !== NEW_MESSAGE && fields.type !== UPDATE_MESSAGE)
    return false;
  if (message !== true) return !!message && !!fields[message];
  // Another author's message takes an edit of its flags alone: anything more gets error 50005.
  return Object.keys(fields).some((name) => name !== "flags" && fields[name] !== undefined);
}

/** The part of the body that is the message, as a copy that is ours to change. */
function messageOf({ wire: { message } }: CompiledEndpoint, fields: Fields): Fields {
  if (typeof message !== "string") return fields;
  return (fields[message] = { ...(plainOf(fields[message]) as Fields) });
}

/** Moves `files` out of the body, and lists them in the message's `attachments`. */
function takeFiles(compiled: CompiledEndpoint, fields: Fields): FilePart[] | undefined {
  const { wire, key } = compiled;
  const nested =
    typeof wire.message === "string" && (plainOf(fields[wire.message]) as Fields | undefined);
  const given = fields.files ?? (nested ? nested.files : undefined);
  if (given == null) return undefined;
  // On a route not known to take uploads, `files` may be an ordinary field.
  if (!wire.upload && !(Array.isArray(given) && given.some(isFile))) return undefined;
  if (!Array.isArray(given)) throw new ArgumentError("files", "must be an array", key);
  const files = given.map((file, index) => filePart(key, `files[${index}]`, file));
  fields.files = undefined;
  if (files.length === 0 && !nested) return files;
  const message = messageOf(compiled, fields);
  message.files = undefined;

  // On an edit the array names all that stays, so inventing it would drop the old files.
  const isEdit =
    compiled.route.method === "PATCH" || (compiled.isCallback && fields.type === UPDATE_MESSAGE);
  if (message.attachments === undefined && (isEdit || files.length === 0)) {
    if (!files.some(({ details }) => Object.values(details).some(Boolean))) return files;
    const problem = "must list the files to keep ([] for none) when an edit describes a new one";
    throw new ArgumentError("attachments", problem, key);
  }
  const listed = message.attachments ?? [];
  if (!Array.isArray(listed)) throw new ArgumentError("attachments", "must be an array", key);
  const attachments = listed.map(plainOf) as (Fields | null)[];
  files.forEach(({ filename, details }, id) => {
    const at = attachments.findIndex((entry) => String(entry?.id) === String(id));
    attachments[at < 0 ? attachments.length : at] = {
      id,
      filename,
      ...details,
      ...attachments[at],
    };
  });
  message.attachments = attachments;
  return files;
}

/** Moves the one file of a named part out of the body. */
function takePart(
  route: string,
  { part, plain }: { part: string; plain?: true },
  fields: Fields,
): FilePart[] | undefined {
  if (fields[part] == null) return undefined;
  const file = filePart(route, part, fields[part]);
  fields[part] = undefined;
  if (!plain) return [file];
  // Stickers: Discord refuses `image/apng`, a charset, and a missing description.
  if ("tags" in fields) fields.description ??= file.details.description ?? "";
  return [{ ...file, type: file.type.replace(/\s*;.*/, "").replace("/apng", "/png") }];
}

function plainParts(route: string, fields: Fields): FormPart[] {
  return Object.entries(fields).flatMap(([field, value]) =>
    value == null
      ? []
      : { field, content: typeof value === "string" ? value : toJson(route, value, field) },
  );
}
