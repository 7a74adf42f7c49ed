// As much of Discord's objects as permissions depend on. Those of the REST API, the gateway and
// discord-api-types all fit.

export interface PermissionRole {
  readonly id: string;
  readonly name?: string | undefined;
  readonly permissions: string;
  readonly position: number;
}

export interface PermissionOverwrite {
  readonly id: string;
  readonly allow: string;
  readonly deny: string;
}

export interface PermissionChannel {
  readonly id: string;
  readonly type: number;
  readonly name?: string | null | undefined;
  readonly guild_id?: string | undefined;
  readonly parent_id?: string | null | undefined;
  readonly permission_overwrites?: readonly PermissionOverwrite[] | undefined;
}

export interface PermissionGuild {
  readonly id: string;
  readonly owner_id: string;
  readonly roles: readonly PermissionRole[];
  /** The gateway's guild has these, and a thread's parent is then found among them. */
  readonly channels?: readonly PermissionChannel[] | undefined;
}

export interface PermissionMember {
  readonly user: { readonly id: string };
  readonly roles: readonly string[];
  readonly communication_disabled_until?: string | null | undefined;
}
