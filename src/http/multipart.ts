import type { Body } from "./transport.ts";

export interface FormPart {
  readonly field: string;
  readonly filename?: string;
  readonly type?: string;
  readonly content: Body;
}

export function newBoundary(): string {
  return `routecord-${crypto.randomUUID()}`;
}

/** Written by hand because a `FormData` only works with the copy of undici that defined it. */
export function encodeMultipart(parts: readonly FormPart[], boundary: string): Body {
  const encoder = new TextEncoder();
  const body: (Uint8Array | Blob)[] = [];
  let text = "";
  for (const { field, filename, type, content } of parts) {
    text += `--${boundary}\r\nContent-Disposition: form-data; name=${quote(field)}`;
    if (filename !== undefined) text += `; filename=${quote(filename)}`;
    if (type) text += `\r\nContent-Type: ${type}`;
    text += "\r\n\r\n";
    if (typeof content === "string") text += `${content}\r\n`;
    else {
      body.push(encoder.encode(text));
      for (const chunk of content) body.push(chunk);
      text = "\r\n";
    }
  }
  body.push(encoder.encode(`${text}--${boundary}--\r\n`));
  return body;
}

/** As browsers do. A final backslash would swallow the closing quote. */
function quote(name: string): string {
  return `"${name.replace(/["\r\n]|\\$/g, encodeURIComponent)}"`;
}
