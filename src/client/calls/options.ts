import { ArgumentError } from "../../errors/errors.ts";
import type { Timestamp } from "../../helpers/timestamp.ts";
import type { Limits } from "../../limiter/core/protocol/protocol.ts";
import type { Store } from "../../limiter/store.ts";
import type { ClientEvent } from "./events.ts";
import type { Middleware } from "./middleware.ts";

export interface ClientOptions {
  /** A bot token, with or without `Bot `. Webhook and interaction routes need none. */
  token?: string | undefined;
  /** With the version. Default `https://discord.com/api/v10`. */
  baseUrl?: string | undefined;
  /** Defaults: 50 a second, 9,000 invalid requests in ten minutes, 100,000 waiting calls. */
  limits?: Partial<Limits> | undefined;
  /** For one attempt, its answer's body included. An upload's progress restarts it. Default 15,000. */
  timeoutMs?: number | undefined;
  /** Further attempts after a network error, timeout or 5xx, where that is safe. Default 3. */
  retries?: number | undefined;
  /** Also retries a write that may have been applied, which can double it. Default false. */
  repeatWrites?: boolean | undefined;
  /** Lets one request serve identical reads, or edits that a limit holds back. Default true. */
  merge?: boolean | undefined;
  /** The longest single rate-limit pause that a call sits through. Default 60,000. */
  maxWaitMs?: number | undefined;
  /** Where limits are kept. Default: one store for the whole process. */
  store?: Store | undefined;
  /** A dispatcher of undici 7 or later, such as a `ProxyAgent` or `MockAgent`. Node only. */
  dispatcher?: { dispatch(options: never, handler: never): boolean } | undefined;
  /** Sends through this `fetch`. Default: undici on Node, and the global `fetch` elsewhere. */
  fetch?: typeof fetch | undefined;
  /** Goes on every message that has no `allowed_mentions` of its own. Default: none. */
  allowedMentions?: DefaultMentions | undefined;
  /** Called for each step of each call. What it throws is ignored. */
  onEvent?: ((event: ClientEvent) => unknown) | undefined;
  /** Each wraps every call once, around its waits and retries. The first is the outermost. */
  middleware?: readonly Middleware[] | undefined;
}

export interface CloseOptions {
  /** How long calls that were already made may go on. Default 0, which ends them at once. */
  drainMs?: number | undefined;
}

export interface DefaultMentions {
  parse?: readonly ("users" | "roles" | "everyone")[] | undefined;
  users?: readonly string[] | undefined;
  roles?: readonly string[] | undefined;
  replied_user?: boolean | undefined;
}

export interface BearerAuth {
  /** An OAuth2 access token, or a function that is asked for it as each attempt leaves. */
  bearer: string | (() => string | Promise<string>);
  /** Names the token's owner, so that limits outlive a refresh. Default: the token itself. */
  identity?: string | undefined;
}

export type QueryValue = number | bigint | boolean | Timestamp | null | undefined;

export interface CallOptions {
  /** Ends the call in any state. `AbortSignal.timeout` gives it a total deadline. */
  signal?: AbortSignal | undefined;
  /** For the audit log: up to 512 characters. */
  reason?: string | undefined;
  /** Default: the client's. */
  timeoutMs?: number | undefined;
  /** Default: the client's. */
  maxWaitMs?: number | undefined;
  /** Among waiting calls, higher goes first. Default 0. */
  priority?: number | undefined;
  /** False lets a write overtake earlier ones to the same resource. Default true. */
  ordered?: boolean | undefined;
  /** True retries a write that may have been applied, which can double it. Default: the client's. */
  repeatWrites?: boolean | undefined;
  /** False sends this call whatever other calls there are. Default: the client's. */
  merge?: boolean | undefined;
  /** For a read: an answer that was asked for at most this long ago will do. Default 0. */
  maxAgeMs?: number | undefined;
  /** Calls as a user instead of as the bot. */
  auth?: BearerAuth | undefined;
  /** More request headers, as in `{ "X-GitHub-Event": "push" }`. None can replace the token. */
  headers?: Readonly<Record<string, string | undefined>> | Headers | undefined;
  /** Query parameters that the route's types lack. */
  searchParams?:
    Readonly<Record<string, QueryValue | readonly QueryValue[]>> | URLSearchParams | undefined;
}

/** Returns `value` if it is a number of at least `least`, and `fallback` if it is left out. */
export function numberOption(
  name: string,
  value: unknown,
  least: number,
  fallback: number,
): number {
  if (value == null) return fallback;
  if (typeof value === "number" && value >= least) return value;
  throw new ArgumentError(name, `must be a number${least < 0 ? "" : ` of at least ${least}`}`);
}
