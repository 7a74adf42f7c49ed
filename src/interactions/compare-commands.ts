export type Fields = Record<string, unknown>;

/** Compared even where a definition leaves them out. Discord's other fields are not ours to set. */
const SETTINGS = [
  "type",
  "name",
  "name_localizations",
  "description",
  "description_localizations",
  "options",
  "default_member_permissions",
  "dm_permission",
  "contexts",
  "nsfw",
  "required",
  "autocomplete",
  "choices",
  "value",
  "channel_types",
  "file_types",
  "min_value",
  "max_value",
  "min_length",
  "max_length",
];

/** A definition that was once read from Discord has these, and a write ignores them. */
const READ_ONLY = /^(?:id|application_id|guild_id|version|\w+_localized)$/;
const GLOBAL_ONLY = /^(?:contexts|integration_types|dm_permission)$/;
const UNORDERED = /^(?:contexts|\w+_types)$/;

/** Discord leaves some of these out of its answers, and fills others in. */
const DEFAULTS: Fields = {
  type: 1,
  description: "",
  dm_permission: true,
  default_permission: true,
  nsfw: false,
  required: false,
  autocomplete: false,
  min_length: 0,
};

/**
 * Whether Discord already has what writing `defined` would give. Where that leaves out
 * `integration_types` or `handler`, Discord chooses by the application's settings, so any will do.
 */
export function isUpToDate(defined: Fields, stored: Fields, isGlobal: boolean): boolean {
  return namesOf(defined).every((name) => {
    if (GLOBAL_ONLY.test(name) && !isGlobal) return true;
    // `contexts` replaces it.
    if (name === "dm_permission" && defined.contexts != null) return true;
    if (name === "contexts" && defined.contexts == null) {
      // Older commands have null, and newer ones have the contexts filled in.
      const filledIn = defined.dm_permission === false ? [[0], [0, 1, 2]] : [[0, 1, 2]];
      return [null, ...filledIn].some((contexts) => isSame(name, contexts, stored.contexts));
    }
    return isSame(name, defined[name], stored[name]);
  });
}

/** A field that is newer than this code counts too, where the definition sets it. */
function namesOf(defined: Fields): string[] {
  const set = Object.keys(defined).filter((name) => defined[name] != null && !READ_ONLY.test(name));
  return [...new Set([...SETTINGS, ...set])];
}

function isSame(name: string, defined: unknown, stored: unknown): boolean {
  if (name !== "options" && name !== "choices") {
    return canonical(name, defined) === canonical(name, stored);
  }
  const [ours, theirs] = [(defined ?? []) as Fields[], (stored ?? []) as Fields[]];
  return (
    ours.length === theirs.length &&
    ours.every((item, at) => isUpToDate(Object(item), theirs[at]!, false))
  );
}

/** One text for all the ways to write a value, and `undefined` for none. */
function canonical(name: string, given: unknown): string | undefined {
  const value = given ?? DEFAULTS[name];
  if (value === undefined) return undefined;
  // Discord trims text. It takes permissions as a number, and gives them as a string.
  if (typeof value !== "object") return String(value as string).trim();
  let items = Object.entries(value!).flatMap(([key, item]) =>
    item == null ? [] : `${UNORDERED.test(name) ? "" : key} ${canonical("", item)}`,
  );
  if (name === "file_types") items = items.map((item) => item.toLowerCase());
  return items.length > 0 ? JSON.stringify(items.sort()) : undefined;
}
