import * as runtime from "../../../src/client/public.ts";
import { GLOBAL_NAMES, RUNTIME_NAMES } from "../../../src/route-index/reserved-names.ts";
import type { Schemas } from "../../../src/route-index/schemas.ts";
import { shapesIn, signaturesOf } from "../../../src/route-index/shapes.ts";
import { capitalize, pascalCase } from "../../../src/route-index/words.ts";
import { everyShapeOf } from "./shapes.ts";

/** Listed, not read from `globalThis`, so that every version of Node gives the same names. */
const COMMON_GLOBALS = `Array Blob Boolean Date Error Event File Function Headers Map Number Partial
  Request Required Response Set String Symbol URL`.split(/\s+/);

/** What the package exports as a type only, which leaves no trace in `runtime`. */
const EXPORTED_TYPES = `BearerAuth Client ClientEvent DefaultMentions FieldError ImageOptions Limits
  MajorOf Method NamedFile Notice Route RouteAt Settings Snapshot Store WebhookAddress`.split(
  /\s+/,
);

/** Unlike `pascalCase`, this keeps the capitals within a word, as in `OAuth2Key`. */
function joinWords(text: string): string {
  return text
    .split(/[^A-Za-z\d]+/)
    .map(capitalize)
    .join("");
}

/** The spec's own name for a schema, made an identifier where it is none. */
export function typeNameOf(schemaName: string): string {
  return joinWords(schemaName).replace(/^(?![A-Z])/, "Type");
}

/** What a function's inline types are named after: `ChannelUpdate` for `channels.update`. */
export function typeStemOf(functionName: string): string {
  const [resource = "", verb = ""] = functionName.split(".");
  const singular = resource.replace(/ies$/, "y").replace(/s$/, "");
  return joinWords(`${singular} ${verb}`).replace(/^Oauth/, "OAuth");
}

/** A type that would hide a global, or clash with another export, gets `Object` after its name. */
export function renameClashingTypes(schemas: Schemas): void {
  const signatures = Object.values(schemas.operations).flatMap(signaturesOf);
  const shapes = [...Object.values(schemas.types), ...signatures.flatMap(everyShapeOf)].flatMap(
    shapesIn,
  );
  const taken = new Set([
    ...[COMMON_GLOBALS, GLOBAL_NAMES, EXPORTED_TYPES, RUNTIME_NAMES].flat(),
    ...Object.keys(runtime),
    ...Object.keys(schemas.constants),
    ...shapes.flatMap((shape) => (shape.kind === "id" ? `${pascalCase(shape.of ?? "")}Id` : [])),
    ...signatures.flatMap(({ name }) => [
      `${joinWords(name)}Options`,
      `${joinWords(name.replace(/\..*/, ""))}Resource`,
    ]),
  ]);
  const renamed = (name: string): string => (taken.has(name) ? `${name}Object` : name);
  for (const shape of shapes) if (shape.kind === "ref") shape.name = renamed(shape.name);
  schemas.types = Object.fromEntries(
    Object.entries(schemas.types).map(([name, shape]) => [renamed(name), shape]),
  );
}
