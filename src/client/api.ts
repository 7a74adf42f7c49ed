export type { Rest } from "./create-client.ts";
export type { Endpoint } from "../routing/endpoint.ts";
export type { PermissionsEntry } from "../routing/permission-rules.ts";
export * from "../helpers/ids.ts";
export type { NoCallOptions, NotOptions, WithBuildersOrWider } from "./body-types.ts";
export * from "./public.ts";
export * from "./resources.ts";
export type * from "../routing/route-types.ts";
