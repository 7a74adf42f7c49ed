import type { IncomingMessage } from "node:http";
import { appends } from "../client/bodies/body.ts";
import type { PreparedRequest } from "../client/calls/prepared-request.ts";
import { jsonOrText } from "../client/responses/discord-error.ts";
import { MAX_QUEUE_HEADER, MERGE_HEADER } from "../client/sending/proxy-answers.ts";
import type { RawResponse } from "../http/transport.ts";
import type { LimitedRoute } from "../limiter/core/protocol/protocol.ts";
import { locate, type Located } from "../locate.ts";
import { credentialsBehind } from "../routing/credentials.ts";
import { readsBody } from "../routing/lanes.ts";
import { limitedRoute, type Queueing } from "../routing/limited-route.ts";
import type { Claim } from "./body-order.ts";
import { claimsOf, possibleClaims } from "./claims.ts";
import { forwardedHeaders } from "./headers.ts";
import { mayAffectRoute } from "./route-fields.ts";
import type { ProxySettings } from "./settings.ts";

/** A string, or else an integer that is too long for a number to hold. */
const STRING_OR_ID = /"[^"\\]*(?:\\.[^"\\]*)*"?|(?<![\d.-])\d{16,}(?![\d.eE])/g;

/** What a request's head says, and the request that it makes with a body. */
export class RequestHead {
  readonly path: string;
  readonly target: Located;
  /** How long it may wait here before it is handed back unsent. */
  readonly maxQueueMs: number;
  readonly #method: string;
  readonly #merge: boolean;
  readonly #headers: Record<string, string>;
  readonly #settings: ProxySettings;
  readonly #queueing: Queueing;
  /** Undefined where it depends on the body. */
  readonly #route: LimitedRoute | undefined;

  constructor(request: IncomingMessage, path: string, settings: ProxySettings, queueing: Queueing) {
    this.path = path;
    this.#method = request.method!;
    this.target = locate(this.#method, path);
    this.#headers = forwardedHeaders(request);
    this.#merge = settings.merge && request.headers[MERGE_HEADER] !== "false";
    this.#settings = settings;
    this.#queueing = queueing;
    const askedMs = Number(request.headers[MAX_QUEUE_HEADER]);
    this.maxQueueMs = askedMs > 0 ? Math.min(askedMs, settings.maxQueueMs) : settings.maxQueueMs;
    this.#route = readsBody(this.target.compiled) ? undefined : this.#routeFor(undefined);
  }

  /** The lanes that it is in, or may be in, before its body is known. */
  claims(): Claim[] {
    if (this.#route) return claimsOf(this.#route);
    return possibleClaims(this.target.compiled, (body) => this.#routeFor(body));
  }

  prepare(chunks: readonly Buffer[]): PreparedRequest<RawResponse> {
    const { retries, timeoutMs } = this.#settings;
    const repeatable = this.#isRepeatable(chunks);
    return {
      compiled: this.target.compiled,
      // The route may have been made before the body was known, and the proxy adds no nonce.
      route: Object.assign(this.#route ?? this.#routeFor(this.#fieldsForRoute(chunks)), {
        repeatable,
      }),
      method: this.#method,
      path: this.path,
      headers: this.#headers,
      body: chunks.length > 0 ? chunks : undefined,
      repeat: repeatable ? "always" : "never",
      merge: this.#merge,
      retries,
      timeoutMs,
    };
  }

  #routeFor(body: unknown): LimitedRoute {
    const caller = credentialsBehind(this.#headers.authorization, this.target.compiled.route);
    const route = limitedRoute(this.target, body, caller, this.#queueing);
    // Sooner than the queue's own limit, so that the caller is told which of the two it met.
    return Object.assign(route, { maxOutageMs: this.maxQueueMs / 2 });
  }

  /** Parsing a large body costs more than the rest of its request, and few have what is looked for. */
  #fieldsForRoute(chunks: readonly Buffer[]): Record<string, unknown> {
    return !this.#hasFiles && mayAffectRoute(this.target.compiled, chunks) ? fieldsOf(chunks) : {};
  }

  get #hasFiles(): boolean {
    return /^multipart\//i.test(this.#headers["content-type"] ?? "");
  }

  #isRepeatable(chunks: readonly Buffer[]): boolean {
    const { compiled } = this.target;
    if (!compiled.idempotent) return false;
    if (this.#method !== "POST" && this.#method !== "PATCH") return true;
    return !appends(compiled, this.#hasFiles ? {} : fieldsOf(chunks), this.#hasFiles);
  }
}

/** Clients in languages with long integers send ids as numbers, which must keep their digits. */
function fieldsOf(chunks: readonly Buffer[]): Record<string, unknown> {
  const quote = (token: string): string => (token[0] === '"' ? token : `"${token}"`);
  const body = jsonOrText(Buffer.concat(chunks).toString().replace(STRING_OR_ID, quote));
  return typeof body === "object" && body ? (body as Record<string, unknown>) : {};
}
