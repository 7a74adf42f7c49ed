/** What generated code takes from the runtime. No type in `schemas.json` may have such a name. */
export const RUNTIME_NAMES: readonly string[] = `assemble connect toId BaseClient Call CallOptions
  ClientOptions DataUri Definitions Endpoint FileInput Id MajorsInPaths NoCallOptions NotOptions
  Pages Resource`.split(/\s+/);

/** The globals that generated code uses, which a type of the same name would hide. */
export const GLOBAL_NAMES: readonly string[] =
  "AsyncGenerator Object Omit Promise Record Uint8Array".split(" ");
