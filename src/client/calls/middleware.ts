import { ArgumentError } from "../../errors/errors.ts";
import type { Route } from "../../routing/endpoint.ts";
import { paramsOf } from "./params.ts";
import type { PreparedRequest, SendContext } from "./prepared-request.ts";

/** What middleware is told of a call. It holds no URL and no token. */
export interface CallInfo {
  /** The object that the call's function carries as `.route`. */
  readonly route: Route;
  /** The path's values, as in `{ guild_id, user_id }`. */
  readonly params: Readonly<Record<string, string>>;
}

/**
 * Wraps a call once, around all its waits and retries. `next` queues the call and resolves to its
 * result. What this returns becomes the result; `undefined` leaves the outcome as `next` gave it.
 */
export type Middleware = (call: CallInfo, next: () => Promise<unknown>) => unknown;

/** `send`, or a function around it. */
export type SendFunction = (context: SendContext, request: PreparedRequest) => Promise<unknown>;

/** Puts middleware around `send`, the first outermost. With none, it returns `send` itself. */
export function withMiddleware(
  middleware: readonly Middleware[] | undefined,
  send: SendFunction,
): SendFunction {
  if (middleware == null) return send;
  if (!Array.isArray(middleware) || middleware.some((layer) => typeof layer !== "function")) {
    throw new ArgumentError("middleware", "must be an array of functions");
  }
  const layers: readonly Middleware[] = [...middleware];
  if (layers.length === 0) return send;

  return async (context, request) => {
    const { buffering } = request;
    const call: CallInfo = { route: request.compiled.route, params: paramsOf(request) };
    // A drain waits for this call, though it may reach the queue only after the drain has begun.
    const release = context.calls.hold();
    let wasSent = false;

    async function run(at: number): Promise<unknown> {
      const layer = layers[at];
      if (!layer) {
        wasSent = true;
        return await send(context, Object.assign({}, request, { isHeld: !!release }));
      }
      let inner: Promise<unknown> | undefined;
      const result = await layer(call, () => (inner = run(at + 1)));
      return result === undefined ? await inner : result;
    }

    try {
      return await run(0);
    } finally {
      release?.();
      if (!wasSent) buffering?.stop();
    }
  };
}
