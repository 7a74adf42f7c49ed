import { failure, type Answer } from "../api/answer.ts";
import type { Call } from "../api/call.ts";
import type { KnownRoute } from "../api/catalog.ts";
import type { Store } from "./store.ts";

const UNAUTHORIZED = { status: 401 };

/** Any token is good until it is revoked. */
export class Credentials {
  readonly revoked = new Set<string>();
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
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
