import { STATUS_CODES } from "node:http";

/** What goes back over the socket. */
export interface Answer {
  status: number;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export interface DiscordFailure {
  status: number;
  /** Discord's error code, such as 50013. Default 0. */
  code?: number;
  message?: string;
  /** Field errors, nested as Discord nests them. */
  errors?: unknown;
  /** In seconds, for a 429 (default 1) or a 202. */
  retry_after?: number;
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

export function failure({ status, ...fields }: DiscordFailure): Answer {
  const message = `${status}: ${STATUS_CODES[status]}`;
  if (status !== 429) return json({ message, code: 0, ...fields }, status);
  const answer = json({ message, retry_after: 1, global: false, ...fields }, status);
  answer.headers["x-ratelimit-scope"] = "user";
  return answer;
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
