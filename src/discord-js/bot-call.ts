import { CallControl } from "../client/calls/call-control.ts";
import type { SendContext } from "../client/calls/prepared-request.ts";
import type { AttemptResult } from "../client/responses/attempt-result.ts";
import type { Transport } from "../http/transport.ts";
import type { LimitedRoute } from "../limiter/core/protocol/protocol.ts";
import type { Address } from "./address.ts";
import type { Original } from "./make-request.ts";
import type {
  BotRequest,
  FetchOptions,
  Library,
  RequestData,
  ResolvedRequest,
  RestManager,
  RouteData,
} from "./rest-manager.ts";
import { transportFor } from "./transport.ts";

/** The open calls that discord.js would have put in one queue, as a list from the oldest. */
export interface Queue {
  readonly key: string;
  first: BotCall | undefined;
  last: BotCall | undefined;
  /** Stops the check that is due. */
  cancel: (() => void) | undefined;
}

/** As much of an attachment as a call reads. */
interface Sender {
  readonly rest: RestManager;
  readonly library: Library;
  readonly client: SendContext;
}

/** One call: as the bot made it, as discord.js encoded it, and as the limiter sees it. */
export interface EncodedCall {
  readonly request: BotRequest;
  readonly resolved: ResolvedRequest;
  readonly route: LimitedRoute;
  readonly address: Address;
  /** A nonce that we added. */
  readonly nonce: unknown;
}

/**
 * One of the bot's calls while it is being sent, with all that its events and errors say of it. A
 * backlog holds one for each call, so what can be worked out later is a getter.
 */
export class BotCall<Attachment extends Sender = Sender> implements SendContext {
  readonly attachment: Attachment;
  readonly url: string;
  readonly fetchOptions: FetchOptions;
  readonly data: RequestData;
  readonly routeData: RouteData;
  readonly route: LimitedRoute;
  readonly nonce: unknown;
  readonly control = new CallControl();
  lastAttempt: AttemptResult | undefined;
  /** Attempts that failed, 429s aside. */
  failures = 0;
  /** Its place in a `WaitReporter`. */
  queue: Queue | undefined;
  ahead: BotCall | undefined;
  behind: BotCall | undefined;
  /** Set once it has been sent. */
  original: Original | undefined;
  #transport: Transport | undefined;
  readonly #address: Address;
  readonly #method: string;
  readonly #knownHash: string | undefined;

  constructor(attachment: Attachment, { request, resolved, route, address, nonce }: EncodedCall) {
    const { method, fullRoute, body, files, auth, signal } = request;
    this.attachment = attachment;
    this.url = resolved.url;
    this.fetchOptions = resolved.fetchOptions;
    this.data = { body, files, auth: auth !== false, signal };
    this.routeData = this.library.REST.generateRouteData(fullRoute, method);
    this.route = route;
    this.nonce = nonce;
    this.#address = address;
    this.#method = method;
    this.#knownHash = this.rest.hashes.get(this.hashKey)?.value;
  }

  get rest(): RestManager {
    return this.attachment.rest;
  }

  get library(): Library {
    return this.attachment.library;
  }

  /** The route's key in `rest.hashes`. */
  get hashKey(): string {
    return `${this.#method}:${this.routeData.bucketRoute}`;
  }

  /** The bucket's hash as it was known when the call was made, or discord.js's stand-in. */
  get hash(): string {
    return this.#knownHash ?? `Global(${this.hashKey})`;
  }

  get calls(): SendContext["calls"] {
    return this.attachment.client.calls;
  }

  get onEvent(): SendContext["onEvent"] {
    return this.attachment.client.onEvent;
  }

  get origin(): string {
    return this.#address.origin;
  }

  get basePath(): string {
    return this.#address.basePath;
  }

  /** Chosen as the call first leaves, as discord.js does. */
  get transport(): Transport {
    this.original ??= {};
    return (this.#transport ??= transportFor(
      this.rest,
      this.library,
      this.fetchOptions,
      this.original,
    ));
  }
}
