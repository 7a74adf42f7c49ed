export * from "../generated/index.ts";
export { everyoneRoleId, starterMessageIdOf, threadIdOf } from "./helpers/ids.ts";
export type { Id, Settings } from "./helpers/ids.ts";
export * from "./client/public.ts";
export type { MajorOf, RouteAt } from "./routing/route-types.ts";
