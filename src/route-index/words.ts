/** The lower-case words of a name in any style: `guildId`, `GUILD_ID` and `guild-id` agree. */
function words(text: string): string[] {
  const parted = text.replaceAll(/([a-z\d])([A-Z])/g, "$1 $2").toLowerCase();
  return parted.match(/[a-z\d]+/g) ?? [];
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function snakeCase(text: string): string {
  return words(text).join("_");
}

export function kebabCase(text: string): string {
  return words(text).join("-");
}

export function pascalCase(text: string): string {
  return words(text).map(capitalize).join("");
}

export function camelCase(text: string): string {
  const [first = "", ...rest] = words(text);
  return first + rest.map(capitalize).join("");
}

/** These stay in capitals, as they do in the names of flags and error codes. */
const ACRONYMS = new Set(["API", "APNG", "DM", "GIF", "NSFW", "PNG", "RPC", "TTS", "URL"]);

/** `GUILD_TEXT` is `GuildText`, `GROUP_DM` is `GroupDM` and `en-US` is `EnUS`. */
export function memberKey(name: string): string {
  const isUpperCase = name === name.toUpperCase();
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? [name];
  return words
    .map((word) => capitalize(isUpperCase && !ACRONYMS.has(word) ? word.toLowerCase() : word))
    .join("");
}
