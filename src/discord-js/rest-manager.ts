// What is used of @discordjs/rest 2. It is never imported: the bot's own copy is the one that counts.
import { ArgumentError } from "../errors/errors.ts";

/** A call as the bot makes it. */
export interface BotRequest {
  readonly method: string;
  readonly fullRoute: string;
  readonly body?: unknown;
  readonly files?: readonly unknown[] | undefined;
  readonly auth?: boolean | undefined;
  readonly authPrefix?: string | undefined;
  readonly appendToFormData?: boolean | undefined;
  readonly passThroughBody?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** What `makeRequest` is given, beside a signal. */
export interface FetchOptions {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: unknown;
  readonly dispatcher: object | undefined;
}

/** A call with its token, query and body filled in. */
export interface ResolvedRequest {
  readonly url: string;
  readonly fetchOptions: FetchOptions;
}

export interface ResponseLike extends Pick<
  Response,
  "arrayBuffer" | "bodyUsed" | "headers" | "json" | "ok" | "status" | "statusText" | "text"
> {
  readonly body: unknown;
}

/** A route as events and errors name it. */
export interface RouteData {
  readonly bucketRoute: string;
  readonly majorParameter: string;
  readonly original: string;
}

export interface RequestData extends Pick<BotRequest, "body" | "files" | "signal"> {
  readonly auth: boolean;
}

export interface RateLimitData {
  readonly global: boolean;
  readonly method: string;
  readonly url: string;
  readonly route: string;
  readonly majorParameter: string;
  readonly hash: string;
  readonly limit: number;
  readonly timeToReset: number;
  readonly retryAfter: number;
  readonly sublimitTimeout: number;
  readonly scope: string;
}

/** A bot may change these at any time, so they are read at each use. */
export interface RestOptions {
  readonly api: string;
  readonly version: string;
  readonly authPrefix: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly timeout: number;
  readonly retries: number;
  readonly offset: number | ((route: string) => number);
  readonly globalRequestsPerSecond: number;
  readonly invalidRequestWarningInterval: number;
  readonly rejectOnRateLimit: readonly string[] | ((data: RateLimitData) => unknown) | null;
  readonly makeRequest: (url: string, init: object) => Promise<ResponseLike>;
}

/** One of its queues. */
export interface Handler {
  queueRequest(route: RouteData, url: string, init: object, data: RequestData): Promise<unknown>;
}

/** A `REST`. */
export interface RestManager {
  readonly options: RestOptions;
  readonly agent: object | null;
  readonly hashes: Map<string, { value: string; lastAccess: number }>;
  setToken(token: string | null): unknown;
  readonly queueRequest: (request: BotRequest) => Promise<ResponseLike>;
  resolveRequest(request: BotRequest): Promise<ResolvedRequest>;
  createHandler(hash: string, majorParameter: string): Handler;
  emit(event: string, ...values: unknown[]): unknown;
  listenerCount(event: string): number;
}

interface RestClass {
  new (options: object): RestManager;
  readonly prototype: RestManager;
  generateRouteData(fullRoute: string, method: string): RouteData;
}

/** The copy of @discordjs/rest that a `REST` came from. */
export interface Library {
  readonly REST: RestClass;
  readonly defaults: RestOptions;
}

/** The major parameter of interaction callbacks, which have no queue. */
export const BURST = "burst";

/** A `REST` of its own, with no timers. */
export function scratchRest(REST: RestClass, options?: object): RestManager {
  return new REST({ hashSweepInterval: 0, handlerSweepInterval: 0, ...options });
}

/** Finds the `REST` in what `attach` was given, and throws if there is none that is supported. */
export function findRest(target: unknown): { rest: RestManager; library: Library } {
  for (const rest of [target, Object(target).rest] as RestManager[]) {
    const REST = classOf(rest);
    if (!REST || !(rest.hashes instanceof Map)) continue;
    const defaults = scratchRest(REST).options;
    // Version 3 has this option, and other rules for tokens and retries.
    if (!("retryBackoff" in defaults)) return { rest, library: { REST, defaults } };
  }
  throw new ArgumentError(
    "client",
    "must be a Client or WebhookClient of discord.js 14 (14.12 or later), or a REST of @discordjs/rest 2",
  );
}

/** The library's own class, beneath any subclass. A bundler may have renamed it. */
function classOf(rest: unknown): RestClass | undefined {
  let found: RestClass | undefined;
  for (let at = Object(rest); (at = Object.getPrototypeOf(at));) {
    const isRest = ["queueRequest", "resolveRequest", "createHandler", "setToken"].every((name) =>
      Object.hasOwn(at, name),
    );
    if (isRest && typeof at.constructor.generateRouteData === "function") found = at.constructor;
  }
  return found;
}

/** Overrides a method on one object, unseen by `toJSON` and printing. Returns the method it had. */
export function override<Name extends "queueRequest" | "setToken">(
  rest: RestManager,
  name: Name,
  method: RestManager[Name],
): RestManager[Name] {
  const original = rest[name].bind(rest) as RestManager[Name];
  Object.defineProperty(rest, name, { value: method, configurable: true, writable: true });
  return original;
}
