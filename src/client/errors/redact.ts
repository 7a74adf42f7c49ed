import { decodeText } from "../../helpers/url-text.ts";
import { secretParams } from "../calls/params.ts";
import type { PreparedRequest } from "../calls/prepared-request.ts";

/** A secret's field in a form, a query or JSON. */
const SECRET_FIELD = /(?:token|secret|verifier|\bcode)(?:=|":")([^"&]+)/g;
/** Any other header is the caller's, and may hold a key of theirs. */
const PUBLIC_HEADER = /^(user-agent|accept-encoding|content-type|x-audit-log-reason)$/;
/** Anything shorter is no real secret, and would be found inside ordinary words. */
const SHORTEST_SECRET = 6;

/** Every secret that one request holds. Sought only after a failure, so that a call pays nothing. */
export function secretsOf(
  { compiled, path, headers, body }: PreparedRequest,
  authorization: string | undefined,
): string[] {
  const fields = `${path}&${typeof body === "string" ? body : ""}`.matchAll(SECRET_FIELD);
  return [
    authorization?.split(" ").at(-1),
    ...Object.entries(headers).flatMap(([name, value]) =>
      PUBLIC_HEADER.test(name) ? [] : [value, value.split(" ").at(-1)],
    ),
    ...secretParams({ compiled, path }),
    ...Array.from(fields, (field) => field[1]),
  ].flatMap((secret = "") => (secret.length < SHORTEST_SECRET ? [] : [secret, decodeText(secret)]));
}

export function redact(text: string, secrets: readonly string[]): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
}

/** A transport's error can hold the URL or the headers anywhere, so only its text and code go on. */
export function redactedCause(error: unknown, secrets: readonly string[]): Error {
  const outer = Object(error) as { cause?: unknown };
  const { message, code } = Object(outer.cause ?? outer) as Record<string, string>;
  const safe = new Error(redact(String(message || code || error), secrets));
  return code ? Object.assign(safe, { code }) : safe;
}
