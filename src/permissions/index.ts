export { type PermissionName, permissionsOf, type PermissionsOptions } from "./core/compute.ts";
export { type Denial, explainDenial, type ExplainOptions } from "./denial/explain.ts";
export { outranks } from "./core/hierarchy.ts";
export type {
  PermissionChannel,
  PermissionGuild,
  PermissionMember,
  PermissionOverwrite,
  PermissionRole,
} from "./core/objects.ts";
