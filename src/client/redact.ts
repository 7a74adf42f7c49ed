import { decodeText } from "../helpers/url-text.ts";
import type { CompiledEndpoint } from "../routing/compile.ts";
import type { ParamKind } from "../routing/endpoint.ts";
import { barePath } from "../routing/match.ts";
import type { PreparedRequest } from "./prepared-request.ts";

/** A secret's field in a form, a query or JSON. */
const SECRET_FIELD = /(?:token|secret|verifier|\bcode)(?:=|":")([^"&]+)/g;
/** Anything shorter is no real secret, and would be found inside ordinary words. */
const SHORTEST_SECRET = 6;

/** Every secret that one request holds. Sought only after a failure, so that a call pays nothing. */
export function secretsOf(
  { compiled, path, body }: PreparedRequest,
  authorization: string | undefined,
): string[] {
  const fields = `${path}&${typeof body === "string" ? body : ""}`.matchAll(SECRET_FIELD);
  return [
    authorization?.split(" ").at(-1),
    ...pathValues(compiled, path).filter((_, at) => isSecret(compiled.kinds[at])),
    ...Array.from(fields, (field) => field[1]),
  ].flatMap((secret = "") => (secret.length < SHORTEST_SECRET ? [] : [secret, decodeText(secret)]));
}

/** Read back from the path, so that a queued call need not hold them. */
function pathValues({ route }: CompiledEndpoint, path: string): string[] {
  const template = route.path.split("/");
  return barePath(path)
    .split("/")
    .filter((_, at) => template[at]?.startsWith("{"));
}

function isSecret(kind: ParamKind | undefined): boolean {
  return kind === "token" || kind === "secret";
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
