import type { IncomingMessage } from "node:http";
import { finished } from "node:stream/promises";
import type { Schemas, Shape } from "../../route-index/schemas.ts";
import type { Call } from "./call.ts";
import type { KnownRoute } from "./catalog.ts";

export type Payload = Pick<Call, "body" | "files">;

/** Rejects when the caller hangs up. Unless `keep`, the bytes are dropped as they come. */
export async function readBytes(request: IncomingMessage, keep: boolean): Promise<Buffer> {
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => keep && chunks.push(chunk));
  await finished(request);
  return chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
}

/** Rejects when the bytes are not what the content type says. */
export async function readPayload(bytes: Buffer, contentType = ""): Promise<Payload> {
  if (bytes.length === 0) return { body: undefined, files: [] };
  if (/^application\/json/i.test(contentType)) {
    return { body: JSON.parse(bytes.toString()), files: [] };
  }
  const form = await new Response(bytes, { headers: { "content-type": contentType } }).formData();
  const fields: Record<string, unknown> = {};
  const files: Payload["files"] = [];
  for (const [field, value] of form) {
    if (field === "payload_json") {
      Object.assign(fields, JSON.parse(typeof value === "string" ? value : await value.text()));
    } else if (typeof value === "string") {
      fields[field] = value;
    } else {
      const content = new Uint8Array(await value.arrayBuffer());
      files.push({ field, name: value.name, contentType: value.type, bytes: content });
    }
  }
  return { body: fields, files };
}

export function readQuery(
  search: string,
  route: KnownRoute | undefined,
  types: Schemas["types"],
): Call["query"] {
  const resolve = (shape: Shape | undefined): Shape | undefined => {
    if (shape?.kind === "ref") return resolve(types[shape.name]);
    if (shape?.kind !== "union") return shape;
    const members = shape.members.map(resolve);
    return members.find((member) => member?.kind === "array") ?? members[0];
  };
  const declared = resolve(route?.operation.query);
  const params = new URLSearchParams(search);
  const query: Call["query"] = {};
  for (const name of new Set(params.keys())) {
    const shape = resolve(declared?.kind === "object" ? declared.fields[name] : undefined);
    let texts = params.getAll(name);
    if (route?.operation.wire?.commas?.includes(name)) texts = texts.join().split(",");
    const item = shape?.kind === "array" ? resolve(shape.items) : shape;
    const values = texts.map((text) => readScalar(text, item));
    query[name] = shape?.kind === "array" || values.length > 1 ? values : values[0];
  }
  return query;
}

function readScalar(text: string, shape: Shape | undefined): unknown {
  switch (shape?.kind) {
    case "boolean":
      return /^(true|false|1|0)$/i.test(text) ? /^(true|1)$/i.test(text) : text;
    case "integer":
    case "number":
    case "flags":
      return Number.isNaN(Number(text)) ? text : Number(text);
    case "enum":
      return shape.members.find(({ value }) => String(value) === text)?.value ?? text;
    default:
      return text;
  }
}
