import { DiscordError, type FieldError, type RouteNeeds } from "../../errors/errors.ts";

const MAX_FIELDS_SHOWN = 10;
const MAX_DEPTH = 32;
const MAX_TEXT = 200;
/** What any error may say of the request as a whole. */
const SUMMARY_KEYS = ["message", "code", "error", "error_description", "error_uri"];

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
export function discordError(
  route: string,
  status: number,
  text: string,
  summary?: string,
): DiscordError {
  let body = jsonOrText(text);
  const json = Object(body) as Record<string, unknown>;
  const code = codeOf(json);
  const fields = fieldErrors(status, body);
  // OAuth2 routes use the standard's fields.
  const said = [json.message, json.error, json.error_description].filter(
    (part) => typeof part === "string",
  );
  if (typeof body === "string") body = excerpt(text);
  let message = `${status} ${said.join(": ") || (fields.length ? "Invalid request" : excerpt(text)) || "with no body"}`;
  const hint = HINTS[`${status} ${code}`];
  if (code) message += ` (code ${code}${hint ? `: ${hint}` : ""})`;
  const needs = summary !== undefined && (code === 50001 || code === 50013) && needsOf(summary);
  if (needs) message += needsText(needs);
  for (const field of fields.slice(0, MAX_FIELDS_SHOWN)) {
    message += `\n  ${field.path || "body"}: ${field.message}`;
  }
  if (fields.length > MAX_FIELDS_SHOWN)
    message += `\n  and ${fields.length - MAX_FIELDS_SHOWN} more`;
  return new DiscordError(route, message, { status, code, fields, body, ...(needs && { needs }) });
}

function needsOf(summary: string): RouteNeeds {
  const [usually = [], sometimes = [], rank] = summary
    .split(",")
    .map((part) => part.match(/\w+/g) ?? []);
  return { usually, sometimes, hierarchy: !!rank };
}

function needsText({ usually, sometimes, hierarchy }: RouteNeeds): string {
  const maybe = [...sometimes, ...(hierarchy ? ["a higher role"] : [])].join(", ");
  return `. This route usually needs ${usually.join(", ") || "no permission"}${maybe && `, and may need ${maybe}`}`;
}

/** An HTML page's title, or the start of any other text, on one line. */
function excerpt(text: string): string {
  const start = text.slice(0, 20 * MAX_TEXT);
  return (/<title>([^<]+)/i.exec(start)?.[1] ?? start)
    .replace(/(<[^<>]*>|\s)+/g, " ")
    .trim()
    .slice(0, MAX_TEXT);
}

/** The target-users routes, and versions before 8, put their complaints at the top of a 400. */
function fieldErrors(status: number, body: unknown): FieldError[] {
  if (typeof body !== "object" || !body) return [];
  if (Array.isArray(body)) return flatten(body, "", 0);
  return Object.entries(body).flatMap(([key, child]) => {
    if (key === "errors") return flatten(child, "", 0);
    const isSummary = SUMMARY_KEYS.includes(key) && typeof child !== "object";
    return status === 400 && !isSummary ? flatten({ [key]: child }, "", 0) : [];
  });
}

/** A complaint is `{ code, message }` or a bare string, alone or in a list. */
function flatten(node: unknown, path: string, depth: number): FieldError[] {
  if (typeof node === "string") return [{ path, code: "", message: node }];
  if (typeof node !== "object" || !node) return [];
  if (depth > MAX_DEPTH) return flatten("has errors nested too deeply to list", path, depth);
  if (isComplaint(node)) {
    const { code = "", message, ...others } = node;
    return [{ path, code: String(code), message }, ...flatten(others, path, depth + 1)];
  }
  return Object.entries(node).flatMap(([key, child]: [string, unknown]) => {
    const isListed = Array.isArray(node) && (typeof child === "string" || isComplaint(child));
    if (isListed || key === "_errors") return flatten(child, path, depth + 1);
    const step = /^\d+$/.test(key) ? `[${key}]` : path ? `.${key}` : key;
    return flatten(child, path + step, depth + 1);
  });
}

function isComplaint(node: unknown): node is { code?: string | number; message: string } {
  const { code, message } = Object(node) as Record<string, unknown>;
  return typeof message === "string" && typeof code !== "object";
}
