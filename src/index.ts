export * from "../generated/index.ts";
export { everyoneRoleId, starterMessageIdOf, threadIdOf } from "./runtime/ids.ts";
export type { Id, Settings } from "./runtime/ids.ts";
export * from "./runtime/public.ts";
export type { MajorOf, RouteAt } from "./runtime/route-types.ts";
