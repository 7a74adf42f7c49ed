// Stands in for routecord/runtime, so that a client with no baseUrl calls the fake.
import * as runtime from "../../../src/client/node.ts";

export * from "../../../src/client/api.ts";

export const connect: typeof runtime.connect = (options, endpoints) =>
  runtime.connect({ ...options, baseUrl: options?.baseUrl ?? baseUrl }, endpoints);
