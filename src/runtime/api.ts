export type { Connection } from "./connection.ts";
export type { Endpoint } from "./endpoint.ts";
export * from "./ids.ts";
export * from "./public.ts";
export * from "./resources.ts";
export type * from "./route-types.ts";
