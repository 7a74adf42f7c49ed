import { ArgumentError } from "../errors/errors.ts";
import { fetchTransport } from "../http/fetch-transport.ts";
import type { Endpoint } from "../routing/endpoint.ts";
import type { ClientOptions } from "./calls/options.ts";
import { type Rest, connectWith } from "./create-client.ts";

export * from "./api.ts";

/** Sends with `fetch`. */
export function connect(options: ClientOptions | undefined, endpoints: readonly Endpoint[]): Rest {
  // Ignoring it would send traffic past the proxy that it names.
  if (options?.dispatcher) throw new ArgumentError("dispatcher", "works on Node only: pass fetch");
  return connectWith(fetchTransport(options?.fetch), options ?? {}, endpoints);
}
