import { JSON_TYPE } from "../client/bodies/body.ts";
import { type ClientContext, headersOf } from "../client/requests/build-request.ts";
import { DEFAULT_LIMITS } from "../limiter/core/protocol/limits.ts";
import type { Limits } from "../limiter/core/protocol/protocol.ts";
import type { Membership, Store } from "../limiter/store.ts";
import { ANONYMOUS, type Credentials, credentialsOf } from "../routing/credentials.ts";
import { override, type RestManager } from "./rest-manager.ts";

/** Stands in for a token that was set before `attach`, which takes a microtask to read. */
export const UNREAD: Credentials = { identity: "bot:unread" };

export interface TokenFollower {
  /** The limits of the token that is set now. */
  limits(): Limits;
  /** Whether a header holds that token. */
  isCurrent(authorization: string | undefined): boolean;
  /** The client has left its store, and must not join it again. */
  stop(this: void): void;
}

/** Keeps a client on the token of a `REST`, which is private, is set late, and can change. */
export function followToken(
  rest: RestManager,
  client: ClientContext,
  store: Store,
  given: Partial<Limits>,
): TokenFollower {
  const baseUrl = client.origin + client.basePath;
  let token: string | null = null;
  let joined: { identity: string; perSecond: number } | undefined;
  let isStopped = false;

  function use(own: Credentials): void {
    Object.assign(client, { own, headers: headersOf(own), jsonHeaders: headersOf(own, JSON_TYPE) });
  }

  function follow(next: string | null): void {
    token = next;
    use(usable(token, rest.options.authPrefix));
    // Until login, a client may be one of several whose limits differ.
    if (token) rejoin();
    else if (joined && !isStopped) release();
  }

  /** `client.destroy()` removes the token, and the next client of that token may set other limits. */
  function release(): void {
    const { membership } = client;
    joined = undefined;
    Object.assign(client, { membership: store.join(baseUrl, ANONYMOUS.identity, undefined) });
    void membership.leave();
  }

  function rejoin(): void {
    const { identity } = client.own;
    const perSecond = rest.options.globalRequestsPerSecond;
    if (isStopped || (joined?.identity === identity && Object.is(joined.perSecond, perSecond)))
      return;
    joined = { identity, perSecond };
    // The old limits would conflict with the new, and a store disconnects when it has no member.
    const bridge = store.join(baseUrl, identity, undefined);
    void client.membership.leave();
    Object.assign(client, { membership: join(identity, perSecond) });
    void bridge.leave();
  }

  function join(identity: string, globalPerSecond: number): Membership {
    // The default must not conflict with a limit that another client of this token has set.
    const isSet = globalPerSecond !== DEFAULT_LIMITS.globalPerSecond;
    try {
      return store.join(baseUrl, identity, isSet ? { globalPerSecond, ...given } : given);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      // The bot's calls worked before `attach`, so this must not stop them.
      process.emitWarning(`routecord ignores the limits of this client: ${error.message}`);
      return store.join(baseUrl, identity, undefined);
    }
  }

  use(UNREAD);
  const read = (found: string | null): unknown => client.own === UNREAD && follow(found);
  rest.resolveRequest({ method: "GET", fullRoute: "/", authPrefix: "" }).then(
    ({ fetchOptions }) => read(fetchOptions.headers.Authorization!.slice(1)),
    () => read(null),
  );
  const setToken: RestManager["setToken"] = override(rest, "setToken", (next) => {
    follow(next);
    return setToken(next);
  });

  return {
    limits() {
      rejoin();
      return client.membership.limits;
    },
    isCurrent: (authorization) => !!token && !!authorization?.endsWith(` ${token}`),
    stop: () => void (isStopped = true),
  };
}

/** discord.js sends any text as a token, and leaves it to Discord to refuse. */
function usable(token: string | null, authPrefix: string): Credentials {
  try {
    return credentialsOf(token, authPrefix === "Bearer" ? "Bearer" : "Bot");
  } catch {
    return ANONYMOUS;
  }
}
