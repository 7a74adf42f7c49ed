import type { Dispatcher } from "undici";
import { UnsendableRequest } from "../http/transport.ts";

/** A dispatcher of any version of undici. */
export interface AnyDispatcher {
  dispatch(options: object, handler: object): boolean;
}

type Handler = Required<Dispatcher.DispatchHandler>;

const TOO_NEW =
  "comes from undici 8 or later, which discord.js cannot use: take it from undici 6, or pass it to setGlobalDispatcher instead";

/** Lets our transport use discord.js's dispatchers, which call the handler methods of undici 5 and 6. */
export function withCurrentHandlers(dispatcher: AnyDispatcher): AnyDispatcher {
  return {
    dispatch(
      { origin, method, path, headers, body }: Dispatcher.DispatchOptions,
      handler: Handler,
    ) {
      try {
        return dispatcher.dispatch({ origin, method, path, headers, body }, asLegacy(handler));
      } catch (error) {
        const isTooNew = Object(error).message === "invalid onRequestStart method";
        throw isTooNew ? new UnsendableRequest("agent", TOO_NEW) : error;
      }
    },
  };
}

function asLegacy(handler: Handler): object {
  let controller: Dispatcher.DispatchController;
  return {
    onConnect(abort: (reason: Error) => void) {
      controller = { abort } as Dispatcher.DispatchController;
      handler.onRequestStart(controller, undefined);
    },
    onHeaders(status: number, raw: Buffer[]) {
      handler.onResponseStart(controller, status, parseHeaders(raw));
      return true;
    },
    onData(chunk: Buffer) {
      handler.onResponseData(controller, chunk);
      return true;
    },
    onComplete: () => handler.onResponseEnd(controller, {}),
    onError: (error: Error) => handler.onResponseError(controller, error),
  };
}

/** From names and values in turn. */
function parseHeaders(raw: readonly Buffer[]): Record<string, string | string[]> {
  const headers: Record<string, string | string[]> = Object.create(null);
  for (let at = 0; at < raw.length; at += 2) {
    const name = raw[at]!.toString("latin1").toLowerCase();
    const value = raw[at + 1]!.toString("latin1");
    const earlier = headers[name];
    headers[name] = earlier === undefined ? value : [earlier, value].flat();
  }
  return headers;
}
