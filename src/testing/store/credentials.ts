import { failure, type Answer } from "../api/answer.ts";
import type { Call } from "../api/call.ts";
import type { KnownRoute } from "../api/catalog.ts";
import type { Store } from "./store.ts";

const UNAUTHORIZED = { status: 401 };

/** One user's authorization of the application. */
export interface Grant {
  userId: string;
  scope: string;
  /** Its access and refresh tokens, which are revoked together. */
  tokens: string[];
}

/** Any token is good until it is revoked. */
export class Credentials {
  readonly revoked = new Set<string>();
  /** The codes and refresh tokens that have been exchanged. */
  readonly spent = new Set<string>();
  readonly #grants = new Map<string, Grant>();
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** A token that was never seen, or none, stands for a new user. */
  grant(token?: string): Grant {
    const known = token === undefined ? undefined : this.#grants.get(token);
    if (known) return known;
    const userId = this.#store.nextId();
    this.#store.add("user", [userId], {});
    const grant = { userId, scope: "identify", tokens: [] };
    if (token !== undefined) this.issue(grant, token);
    return grant;
  }

  /** Undefined unless the call has a bearer token. */
  grantOf({ headers: { authorization } }: Call): Grant | undefined {
    return authorization?.startsWith("Bearer ") ? this.grant(authorization.slice(7)) : undefined;
  }

  issue(grant: Grant, token: string): string {
    if (!this.#store.enabled) return token;
    grant.tokens.push(token);
    this.#grants.set(token, grant);
    return token;
  }

  refusal(route: KnownRoute, { headers, params }: Call): Answer | undefined {
    if (params.webhook_id && this.#store.isGone("webhook", [params.webhook_id])) {
      return failure({ status: 404, code: 10015, message: "Unknown Webhook" });
    }
    const pathToken = params.webhook_token ?? params.interaction_token;
    if (pathToken !== undefined) {
      return this.revoked.has(pathToken)
        ? failure({ status: 401, code: 50027, message: "Invalid Webhook Token" })
        : undefined;
    }

    const [, scheme, token] = /^(Bot|Bearer) (\S+)$/.exec(headers.authorization ?? "") ?? [];
    if (token !== undefined && this.revoked.has(token)) return failure(UNAUTHORIZED);
    if (route.auth.includes("none")) return undefined;
    if (scheme === "Bot") {
      return route.auth.includes("bot")
        ? undefined
        : failure({ status: 403, code: 20001, message: "Bots cannot use this endpoint" });
    }
    return scheme && route.auth.includes("oauth2") ? undefined : failure(UNAUTHORIZED);
  }
}
