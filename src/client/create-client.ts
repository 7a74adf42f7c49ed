/// <reference lib="esnext.disposable" preserve="true" />
import { ArgumentError } from "../errors/errors.ts";
import { booleanOption } from "../errors/option-checks.ts";
import { decodeText, isSafeSegment } from "../helpers/url-text.ts";
import type { Transport } from "../http/transport.ts";
import type { Snapshot } from "../limiter/core/protocol/protocol.ts";
import { memoryStore } from "../limiter/memory-store.ts";
import type { Membership, Store } from "../limiter/store.ts";
import { afterMicrotasks } from "../limiter/timers.ts";
import { ANONYMOUS, credentialsOf } from "../routing/credentials.ts";
import type { Endpoint, Method, Route } from "../routing/endpoint.ts";
import { inferEndpoint } from "../routing/infer.ts";
import { matchOrInfer } from "../routing/match.ts";
import { type ResolvedPath, resolvePath } from "../routing/path.ts";
import { JSON_TYPE } from "./bodies/body.ts";
import { type SendFunction, withMiddleware } from "./calls/middleware.ts";
import { OpenCalls } from "./calls/open-calls.ts";
import {
  type CallOptions,
  type ClientOptions,
  type CloseOptions,
  numberOption,
} from "./calls/options.ts";
import { addParams } from "./calls/params.ts";
import { inspectOwn, sampleRoute } from "./client-limits.ts";
import { itemsOf } from "./paging/items.ts";
import { copyOptions, walkPages } from "./paging/pages.ts";
import { buildRequest, type ClientContext, headersOf } from "./requests/build-request.ts";
import { send } from "./sending/send.ts";

type Params = readonly (string | number)[];

/** What every client has beside its generated functions. */
export interface BaseClient {
  /** Calls any route, in the index or not, through the limiter. `path` follows the base URL. */
  request<Result = unknown>(
    this: void,
    method: Method,
    path: string,
    body?: unknown,
    options?: CallOptions,
  ): Promise<Result>;
  /** Refuses new calls, lets the others go on for `drainMs`, and then ends them. Other clients go on. */
  close(this: void, options?: CloseOptions): Promise<void>;
  /** For `await using`. Closes the client, and lets its calls go on for up to 30 seconds. */
  [Symbol.asyncDispose](this: void): Promise<void>;
  readonly limits: {
    /** About how long a call of this function would wait now. Of its path parameters, the major is enough. */
    waitMs(this: void, fn: { readonly route: Route }, ...pathParams: Params): number;
    /** How long to leave before the next such call, so that a series is even and never uses up the bucket. */
    paceMs(this: void, fn: { readonly route: Route }, ...pathParams: Params): number;
    /** This client's calls and buckets, and what the limiter that it shares knows of routes. */
    inspect(this: void): Snapshot;
  };
}

/** What generated code calls. */
export interface Rest {
  /** `options` also holds the query parameters. Never throws: a bad argument rejects. */
  call<Result>(
    this: void,
    endpoint: Endpoint,
    params: Params,
    body?: unknown,
    options?: CallOptions,
  ): Promise<Result>;
  pages<Item>(
    this: void,
    endpoint: Endpoint,
    params: Params,
    options?: CallOptions,
  ): AsyncGenerator<Item>;
  readonly base: Omit<BaseClient, typeof Symbol.asyncDispose>;
}

export const DEFAULT_BASE_URL = "https://discord.com/api/v10";
export const DEFAULT_TIMEOUT_MS = 15_000;
export const DEFAULT_RETRIES = 3;
export const DEFAULT_MAX_WAIT_MS = 60_000;

const NO_OPTIONS: CallOptions = {};
let processStore: Store | undefined;

/** The store of every client that names none. */
export function defaultStore(): Store {
  return (processStore ??= memoryStore());
}

/** The token lives in closures only, so printing a client cannot show it. */
export function connectWith(
  transport: Transport,
  clientOptions: ClientOptions,
  endpoints: readonly Endpoint[],
): Rest {
  const sendCall = withMiddleware(clientOptions.middleware, send);
  return restOn(configure(transport, clientOptions), endpoints, sendCall);
}

/** Reads `client`'s credentials and membership at each use, so an adapter can replace them. */
export function restOn(
  client: ClientContext,
  endpoints: readonly Endpoint[],
  sendCall: SendFunction,
): Rest {
  let left: Promise<void> | undefined;

  /** Not an async function, which would add to the size of each queued call. */
  function start<Result>(
    target: ResolvedPath,
    body: unknown,
    options: CallOptions | undefined,
    query: string,
  ): Promise<Result> {
    try {
      const prepared = buildRequest(client, target, body, options ?? NO_OPTIONS, query);
      return sendCall(client, prepared) as Promise<Result>;
    } catch (error) {
      return Promise.reject(addParams(error, target));
    }
  }

  function call<Result>(
    endpoint: Endpoint,
    params: Params,
    body?: unknown,
    options?: CallOptions,
  ): Promise<Result> {
    try {
      return start(resolvePath(endpoint, params), body, options, "");
    } catch (error) {
      return Promise.reject(error);
    }
  }

  function request<Result>(
    method: Method,
    url: string,
    body?: unknown,
    options?: CallOptions,
  ): Promise<Result> {
    try {
      const [path, query] = splitPath(method, url);
      const { endpoint, params } = matchOrInfer(endpoints, method, path);
      return start(resolvePath(endpoint, params), body ?? undefined, options, query);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  async function close(options?: CloseOptions): Promise<void> {
    const drainMs = numberOption("drainMs", options?.drainMs, 0, 0);
    // Leaving at once lets a new client set other limits without awaiting this.
    if (drainMs === 0) client.calls.close();
    else await client.calls.drain(drainMs);
    await (left ??= client.membership.leave());
    // The process may exit next, so whoever awaits the calls that just ended must hear of it first.
    await new Promise<void>(afterMicrotasks);
  }

  function estimate(what: "waitMs" | "paceMs"): BaseClient["limits"]["waitMs"] {
    return ({ route }, ...params) => {
      const endpoint = endpoints.find((known) => known.route === route) ?? inferEndpoint(route);
      return client.membership.scheduler[what](sampleRoute(client, endpoint, params));
    };
  }

  return {
    call,
    // The options are copied now, though the walk begins when its first item is wanted.
    pages: (endpoint, params, options) =>
      itemsOf(
        walkPages(endpoint, params, copyOptions(options), (target, query) =>
          start(target, undefined, query, ""),
        ),
      ),
    base: {
      request,
      close,
      limits: {
        waitMs: estimate("waitMs"),
        paceMs: estimate("paceMs"),
        inspect: () => inspectOwn(client),
      },
    },
  };
}

/** Checks a client's options, and joins its store. */
export function configure(transport: Transport, options: ClientOptions): ClientContext {
  if (typeof options !== "object")
    throw new ArgumentError("options", "must be an object, as in { token }");
  const { baseUrl = DEFAULT_BASE_URL, token } = options;
  const url = /^https?:\/\/[^?#@]+$/i.test(baseUrl) && URL.canParse(baseUrl) && new URL(baseUrl);
  if (!url) throw new ArgumentError("baseUrl", `must be a URL like ${DEFAULT_BASE_URL}`);
  const { origin } = url;
  const basePath = url.pathname.replace(/\/+$/, "");
  const own = token === undefined ? ANONYMOUS : credentialsOf(token, "Bot");
  const timeoutMs = numberOption("timeoutMs", options.timeoutMs, 1, DEFAULT_TIMEOUT_MS);
  const retries = numberOption("retries", options.retries, 0, DEFAULT_RETRIES);
  const maxWaitMs = numberOption("maxWaitMs", options.maxWaitMs, 0, DEFAULT_MAX_WAIT_MS);
  const merge = booleanOption("merge", options.merge, true);
  const repeatWrites = booleanOption("repeatWrites", options.repeatWrites, false);
  // Joined last, so that a bad option leaves no membership behind.
  const store = options.store ?? defaultStore();
  let membership: Membership;
  try {
    membership = store.join(origin + basePath, own.identity, options.limits);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new ArgumentError("limits", `cannot be used: ${error.message}`);
  }
  return {
    calls: new OpenCalls(membership.scheduler),
    transport,
    origin,
    basePath,
    proxy: DEFAULT_BASE_URL.startsWith(`${origin}/`) ? undefined : { isKnown: false },
    retries,
    repeatWrites,
    merge,
    onEvent: options.onEvent,
    membership,
    own,
    headers: headersOf(own),
    jsonHeaders: headersOf(own, JSON_TYPE),
    timeoutMs,
    maxWaitMs,
    allowedMentions: options.allowedMentions,
  };
}

/** Checks what `request` was given, and returns its path and its query with a leading `&`. */
function splitPath(method: string, url: string): [path: string, query: string] {
  if (!/^(GET|POST|PUT|PATCH|DELETE)$/i.test(method)) {
    throw new ArgumentError("method", "must be GET, POST, PUT, PATCH or DELETE");
  }
  const [, path, query] = /^(?!\/(?:api|v\d+)\/)(\/[^?]+)(?:\?(.+)?)?$/s.exec(url) ?? [];
  if (
    !path
      ?.slice(1)
      .split("/")
      .flatMap((segment) => decodeText(segment).split("/"))
      .every(isSafeSegment)
  ) {
    throw new ArgumentError(
      "path",
      'must be like /users/@me: no origin, /api, version, or empty, "." or ".." segment',
    );
  }
  return [path, query ? `&${String(new URLSearchParams(query))}` : ""];
}
