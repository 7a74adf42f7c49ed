import type { Dispatcher } from "undici";

/** What every copy of undici since version 5 can be given as a dispatcher. */
export interface AnyDispatcher {
  dispatch(options: object, handler: object): boolean;
}

/**
 * Lets our transport, which is written for undici 7, use discord.js's dispatchers, which come from
 * undici 5 or 6 and call other methods of a handler.
 */
export function asUndici7(dispatcher: AnyDispatcher): AnyDispatcher {
  return {
    dispatch(options: Dispatcher.DispatchOptions, handler: Required<Dispatcher.DispatchHandler>) {
      const { origin, method, path, headers, body } = options;
      let controller: Dispatcher.DispatchController;
      return dispatcher.dispatch(
        { origin, method, path, headers, body },
        {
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
        },
      );
    },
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
