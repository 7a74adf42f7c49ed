import { ArgumentError } from "../errors/errors.ts";
import { fetchTransport } from "../http/fetch-transport.ts";
import { undiciTransport } from "../http/undici-transport.ts";
import type { Endpoint } from "../routing/endpoint.ts";
import type { ClientOptions } from "./calls/options.ts";
import { type Rest, connectWith } from "./create-client.ts";

export * from "./api.ts";

/** Sends with undici, unless the options name a `fetch`. */
export function connect(options: ClientOptions | undefined, endpoints: readonly Endpoint[]): Rest {
  const { fetch, dispatcher } = (options ??= {});
  if (fetch && dispatcher) throw new ArgumentError("dispatcher", "cannot be combined with fetch");
  return connectWith(
    fetch ? fetchTransport(fetch) : undiciTransport(dispatcher),
    options,
    endpoints,
  );
}
