import { ArgumentError } from "../errors/errors.ts";
import { fingerprint } from "../limiter/fingerprint.ts";
import type { Route } from "./endpoint.ts";

/** Whom a request is sent as. */
export interface Credentials {
  /** Whose limits it draws on. */
  readonly identity: string;
  /** What a 401 pauses. */
  readonly credential?: string | undefined;
  /** The header's value. */
  readonly authorization?: string | undefined;
}

type Scheme = "Bot" | "Bearer";

export const ANONYMOUS: Credentials = { identity: "anonymous" };

/** Takes a token as people paste it: with or without its scheme, and with stray whitespace. */
export function credentialsOf(token: unknown, scheme: Scheme, identity?: string): Credentials {
  const found = typeof token === "string" && /^(?:(bot|bearer)\s+)?([!-~]+)$/i.exec(token.trim());
  if (!found) {
    const name = scheme === "Bot" ? "token" : "auth.bearer";
    throw new ArgumentError(name, "must be a token: one word of ASCII characters");
  }
  const [, written = scheme, secret = ""] = found;
  const isBot = written.length === 3;
  const credential = fingerprint(secret);
  return {
    identity: isBot ? `bot:${credential}` : `bearer:${identity ?? credential}`,
    credential,
    authorization: `${isBot ? "Bot" : "Bearer"} ${secret}`,
  };
}

/** Nearly every request has the header of the one before. */
let last: { authorization?: string; scheme?: Scheme | undefined; own?: Credentials | undefined } =
  {};

/**
 * Whose limits a request that someone else encoded draws on. A good bot token also gets 401s under
 * another scheme, or on routes that take no bot. Those count against that use alone, so that one
 * caller's mistake pauses no other.
 */
export function credentialsBehind(authorization: string | undefined, route: Route): Credentials {
  if (!authorization) return ANONYMOUS;
  if (authorization !== last.authorization) {
    const scheme = /^(Bot|Bearer) [!-~]+$/.exec(authorization)?.[1] as Scheme | undefined;
    last = { authorization, scheme, own: scheme && credentialsOf(authorization, scheme) };
  }
  const { scheme, own } = last;
  if (scheme === "Bot" && (route.auth.includes("bot") || route.auth.length === 0)) return own!;
  const credential = fingerprint(scheme === "Bot" ? authorization + route.path : authorization);
  return { identity: own?.identity ?? `other:${credential}`, credential };
}
