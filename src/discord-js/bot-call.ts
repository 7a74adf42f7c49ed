import type { AttemptResult } from "../client/responses/attempt-result.ts";
import { CallControl } from "../client/calls/call-control.ts";
import type { LimitedRoute } from "../limiter/core/protocol/protocol.ts";
import type {
  BotRequest,
  Library,
  RequestData,
  ResolvedRequest,
  RestManager,
  RouteData,
} from "./rest-manager.ts";
import type { Original } from "./make-request.ts";

/** One of the bot's calls while it is being sent, with all that its events and errors say of it. */
export interface BotCall extends ResolvedRequest {
  readonly rest: RestManager;
  readonly library: Library;
  readonly data: RequestData;
  readonly routeData: RouteData;
  /** The route's key in `rest.hashes`. */
  readonly hashKey: string;
  /** The bucket's hash as it was known when the call was made, or discord.js's stand-in. */
  readonly hash: string;
  readonly route: LimitedRoute;
  readonly control: CallControl;
  readonly original: Original;
  lastAttempt: AttemptResult | undefined;
  /** Attempts that failed, 429s aside. */
  failures: number;
}

export function newBotCall(
  { rest, library }: Pick<BotCall, "rest" | "library">,
  { method, fullRoute, body, files, auth, signal }: BotRequest,
  { url, fetchOptions }: ResolvedRequest,
  route: LimitedRoute,
): BotCall {
  const routeData = library.REST.generateRouteData(fullRoute, method);
  const hashKey = `${method}:${routeData.bucketRoute}`;
  return {
    rest,
    library,
    url,
    fetchOptions,
    data: { body, files, auth: auth !== false, signal },
    routeData,
    hashKey,
    hash: rest.hashes.get(hashKey)?.value ?? `Global(${hashKey})`,
    route,
    control: new CallControl(),
    original: {},
    lastAttempt: undefined,
    failures: 0,
  };
}
