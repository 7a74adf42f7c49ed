import { ArgumentError } from "../../errors/errors.ts";
import type { CallOptions } from "../calls/options.ts";

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t -~]*$/;
/** These describe the connection or the body's bytes, which a call has no say in. */
const TRANSPORT_HEADER =
  /^(host|connection|keep-alive|upgrade|te|trailer|expect|proxy-.*|content-(type|length)|(accept|content|transfer)-encoding)$/;
const OPTION_FOR = new Map([
  ["authorization", "auth"],
  ["x-audit-log-reason", "reason"],
]);

/** A call's own headers, with names in lower case. No error quotes a value, which may be a secret. */
export function callHeaders(
  route: string,
  given: NonNullable<CallOptions["headers"]>,
): Record<string, string> {
  const refuse = (problem: string): never => {
    throw new ArgumentError("headers", problem, route);
  };
  if (typeof given !== "object") refuse("must be an object or a Headers");
  const headers = new Map<string, string>();
  for (const [written, value] of Symbol.iterator in given ? given : Object.entries(given)) {
    if (value == null) continue;
    // A bad name may be a whole line, so it is not quoted either.
    if (typeof written !== "string" || !NAME.test(written)) refuse("has an invalid name");
    const name = written.toLowerCase();
    const option = OPTION_FOR.get(name);
    if (option) refuse(`cannot set ${name}: use the option ${option}`);
    if (TRANSPORT_HEADER.test(name)) refuse(`cannot set ${name}, which the client sets itself`);
    if (headers.has(name)) refuse(`has ${name} twice`);
    if (typeof value !== "string" || !VALUE.test(value)) {
      refuse(`must give ${name} as a string: one line of ASCII characters`);
    }
    headers.set(name, value.trim());
  }
  return Object.fromEntries(headers);
}
