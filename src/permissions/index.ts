export { type PermissionName, permissionsOf, type PermissionsOptions } from "./compute.ts";
export { outranks } from "./hierarchy.ts";
export type {
  PermissionChannel,
  PermissionGuild,
  PermissionMember,
  PermissionOverwrite,
  PermissionRole,
} from "./objects.ts";
