/** What generated code takes from the runtime. No type in `schemas.json` may have such a name. */
export const RUNTIME_NAMES: readonly string[] = `connect toId withResources BaseClient CallOptions
  Checked ClientOptions DataUri Definitions Endpoint FileInput Having Id IfAsked MajorsInPaths
  NoCallOptions Noted NotOptions PermissionsEntry Resource Sender Timestamp WithBuilders
  WithBuildersOrWider`.split(/\s+/);

/** The globals that generated code uses, which a type of the same name would hide. */
export const GLOBAL_NAMES: readonly string[] =
  "AsyncGenerator Object Omit Promise Record Uint8Array".split(" ");

/** Members of the client itself, and names that JavaScript gives a meaning on any object. */
export function isReservedResource(name: string): boolean {
  return ["request", "close", "limits"].includes(name) || isReservedVerb(name);
}

export function isReservedVerb(name: string): boolean {
  return name === "then" || name === "toJSON" || name in Object.prototype;
}
