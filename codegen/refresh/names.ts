import { capitalize } from "../format/words.ts";

const RESERVED = new Set(["Error"]);

function pascalCase(text: string): string {
  const words = text.split(/[^A-Za-z0-9]+/);
  return words.map((word) => capitalize(word)).join("");
}

/** The spec's own name for a schema, unless it is no identifier or would hide another name. */
export function typeNameOf(schemaName: string): string {
  const name = pascalCase(schemaName);
  return RESERVED.has(name) || !/^[A-Z]/.test(name) ? `Discord${name}` : name;
}

/** What a function's inline types are named after: `ChannelUpdate` for `channels.update`. */
export function typeStemOf(functionName: string): string {
  const [resource = "", verb = ""] = functionName.split(".");
  const singular = resource.replace(/ies$/, "y").replace(/s$/, "");
  return pascalCase(`${singular} ${verb}`).replace(/^Oauth/, "OAuth");
}

export function derivedName(route: { method: string; path: string }): string {
  return `unnamed.${route.method.toLowerCase()}${pascalCase(route.path)}`;
}
