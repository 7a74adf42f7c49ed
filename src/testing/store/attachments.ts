// resources/message, and "Uploading Files" in the reference.
import type { UploadedFile } from "../api/call.ts";
import { fieldsOf, isFields, objectsOf, textOf, type Fields } from "../api/fields.ts";

const SPOILER = 1 << 3;

/** The entry of a request's `attachments` for a stored attachment's id, or for an upload's number. */
function entryFor({ attachments }: Fields, id: unknown): Fields | undefined {
  return objectsOf(attachments).find((entry) => String(entry.id) === id);
}

function entryOf(file: UploadedFile, body: Fields): Fields {
  return entryFor(body, /\d+/.exec(file.field)?.[0]) ?? {};
}

export function filenameOf(file: UploadedFile, body: Fields): string {
  return textOf(entryOf(file, body).filename) || file.name;
}

/** All of an upload's attachment but its id and address. */
export function describeUpload(file: UploadedFile, body: Fields): Fields {
  const entry = entryOf(file, body);
  const filename = filenameOf(file, body);
  const flags = entry.is_spoiler || filename.startsWith("SPOILER_") ? SPOILER : undefined;
  return { ...entry, filename, flags, size: file.bytes.length, content_type: file.contentType };
}

/** An edit's `attachments` lists what stays, and may change two fields. Without it, everything stays. */
export function keptAttachments(message: Fields, edit: Fields): Fields[] {
  const attachments = objectsOf(message.attachments);
  if (edit.attachments === undefined) return attachments;
  return attachments.flatMap((old) => {
    const entry = entryFor(edit, old.id);
    if (!entry) return [];
    const { description = old.description, is_spoiler } = entry;
    const flags =
      is_spoiler == null ? old.flags : (Number(old.flags) & ~SPOILER) | (is_spoiler ? SPOILER : 0);
    return { ...old, description, flags };
  });
}

/** The file's name in an `attachment://` URL. */
export function attachmentNamed(url: unknown): string | undefined {
  return /^attachment:\/\/(.*)/.exec(textOf(url))?.[1];
}

/** Embeds or components, with each `attachment://` URL replaced by that of its file. */
export function linked(part: unknown, attachments: Fields[]): unknown {
  if (Array.isArray(part)) return part.map((item) => linked(item, attachments));
  if (!isFields(part)) return part;
  const fileAt = (url: unknown): Fields | undefined =>
    attachments.findLast(({ filename }) => filename === attachmentNamed(url));
  const result: Fields = {};
  for (const [name, value] of Object.entries(part)) result[name] = linked(value, attachments);
  for (const name of ["url", "icon_url"]) {
    if (attachmentNamed(part[name]) === undefined) continue;
    const { url, id, content_type } = fileAt(part[name]) ?? {};
    Object.assign(result, { [name]: url, [`proxy_${name}`]: url, attachment_id: id, content_type });
  }
  const file = part.file && fileAt(fieldsOf(part.file).url);
  return isFields(file) ? { ...result, name: file.filename, size: file.size } : result;
}

/** A file that an embed or a component shows is not among the message's attachments. */
export function withoutShownFiles(message: Fields): Fields {
  const all = objectsOf(message.attachments);
  if (all.length === 0) return message;
  const shown = JSON.stringify([message.embeds, message.components]);
  return { ...message, attachments: all.filter(({ url }) => !shown.includes(JSON.stringify(url))) };
}
