import { DiscordError, type FieldError } from "../errors/errors.ts";

const MAX_FIELDS_SHOWN = 10;
const MAX_DEPTH = 32;
const MAX_TEXT = 200;

/** Answers whose own text misleads, by status and code. */
const HINTS: Readonly<Record<string, string>> = {
  "403 10008": "an anti-abuse block, not a missing message",
  "403 40333": "Cloudflare blocked the request",
};

/** A body as JSON, or as the text that it is. */
export function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Discord's JSON error code, where a body has one. */
export function codeOf(body: unknown): number | undefined {
  const { code } = Object(body) as { code?: unknown };
  return typeof code === "number" ? code : undefined;
}

/** The code and message of a 429's JSON. `text` must already be free of secrets. */
export function discordSaid(text: string): { code?: number | undefined; message?: string } {
  const body = jsonOrText(text);
  const { message } = Object(body) as { message?: unknown };
  return { code: codeOf(body), message: typeof message === "string" ? excerpt(message) : "" };
}

/** Makes a useful error of any answer. `text` must already be free of secrets. */
export function discordError(route: string, status: number, text: string): DiscordError {
  let body = jsonOrText(text);
  const json = Object(body) as Record<string, unknown>;
  const code = codeOf(json);
  const fields = flatten(json.errors, "", 0);
  // OAuth2 routes use the standard's fields.
  const said = [json.message, json.error, json.error_description].filter(
    (part) => typeof part === "string",
  );
  if (typeof body === "string") body = excerpt(text);
  let message = `${status} ${said.join(": ") || excerpt(text) || "with no body"}`;
  const hint = HINTS[`${status} ${code}`];
  if (code) message += ` (code ${code}${hint ? `: ${hint}` : ""})`;
  for (const field of fields.slice(0, MAX_FIELDS_SHOWN)) {
    message += `\n  ${field.path || "body"}: ${field.message}`;
  }
  if (fields.length > MAX_FIELDS_SHOWN)
    message += `\n  and ${fields.length - MAX_FIELDS_SHOWN} more`;
  return new DiscordError(route, message, { status, code, fields, body });
}

/** An HTML page's title, or the start of any other text, on one line. */
function excerpt(text: string): string {
  const start = text.slice(0, 20 * MAX_TEXT);
  return (/<title>([^<]+)/i.exec(start)?.[1] ?? start)
    .replace(/(<[^<>]*>|\s)+/g, " ")
    .trim()
    .slice(0, MAX_TEXT);
}

function flatten(node: unknown, path: string, depth: number): FieldError[] {
  if (typeof node !== "object" || !node || depth > MAX_DEPTH) return [];
  const { code = "", message } = node as Partial<FieldError>;
  if (typeof message === "string") return [{ path, code, message }];
  return Object.entries(node).flatMap(([key, child]) => {
    if (key === "_errors") return [child].flat().flatMap((leaf) => flatten(leaf, path, depth + 1));
    const step = /^\d+$/.test(key) ? `[${key}]` : path ? `.${key}` : key;
    return flatten(child, path + step, depth + 1);
  });
}
