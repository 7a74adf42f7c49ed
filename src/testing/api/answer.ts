import { STATUS_CODES } from "node:http";

/** What goes back over the socket. */
export interface Answer {
  status: number;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

type Scope = "user" | "shared" | "global";

export interface DiscordFailure {
  status: number;
  /** Discord's error code, such as 50013. Default 0. */
  code?: number;
  message?: string;
  /** Field errors, nested as Discord nests them. */
  errors?: unknown;
  /** In seconds, for a 429 (default 1) or a 202. */
  retry_after?: number;
  /** Of a 429. Default `user`. */
  scope?: Scope;
}

/** Every answer of Discord's own has this header; Cloudflare's lack it. */
const VIA = "1.1 google";

export function empty(): Answer {
  return { status: 204, headers: { via: VIA } };
}

export function content(type: string, body: string | Uint8Array, status = 200): Answer {
  return { status, headers: { via: VIA, "content-type": type }, body };
}

export function json(value: unknown, status = 200): Answer {
  return content("application/json", JSON.stringify(value), status);
}

export function failure({ status, scope = "user", ...fields }: DiscordFailure): Answer {
  if (status === 429) return tooManyRequests(scope, fields.retry_after ?? 1, fields);
  return json({ message: `${status}: ${STATUS_CODES[status]}`, code: 0, ...fields }, status);
}

/** The body has the exact wait, and the header has it rounded up. */
export function tooManyRequests(scope: Scope, waitSeconds: number, fields: object): Answer {
  const global = scope === "global";
  const message =
    scope === "shared" ? "The resource is being rate limited." : "You are being rate limited.";
  const answer = json({ message, global, ...fields, retry_after: waitSeconds }, 429);
  answer.headers["retry-after"] = wholeSeconds(waitSeconds * 1000);
  answer.headers["x-ratelimit-scope"] = scope;
  if (global) answer.headers["x-ratelimit-global"] = "true";
  return answer;
}

export function wholeSeconds(ms: number): string {
  return String(Math.ceil(ms / 1000));
}

export function cloudflarePage(status: number, text: string): Answer {
  return {
    status,
    headers: { server: "cloudflare", "content-type": "text/html; charset=UTF-8" },
    body: `<!DOCTYPE html><html><head><title>${text}</title></head><body><h1>${text}</h1></body></html>`,
  };
}

export async function fromResponse(response: Response): Promise<Answer> {
  const { status, headers } = response;
  const body = new Uint8Array(await response.arrayBuffer());
  return { status, headers: Object.fromEntries(headers), ...(body.length > 0 && { body }) };
}
