import * as v from "valibot";
import { readEdited } from "../../../src/route-index/annotations.ts";

const texts = v.record(v.string(), v.string());

const SettingsSchema = v.strictObject({
  version: v.literal(1),
  /** A structure or enum of the pages, by its heading, to the spec's type for the same thing. */
  reuse: v.optional(texts, {}),
  /** A heading to the exported name, where the heading alone would say too little. */
  rename: v.optional(texts, {}),
  /**
   * By heading: rows that replace the table's, as in `"name?": "?array[<#anchor>]"`, and a type that
   * it may have instead.
   */
  structures: v.optional(
    v.record(
      v.string(),
      v.strictObject({ reason: v.string(), fields: v.optional(texts), or: v.optional(v.string()) }),
    ),
    {},
  ),
  /** By operation key: rows that replace the tables', or a whole type for the result. */
  routes: v.optional(
    v.record(
      v.string(),
      v.strictObject({
        reason: v.string(),
        body: v.optional(texts),
        result: v.optional(v.union([v.string(), texts])),
      }),
    ),
    {},
  ),
  /** By exported name. */
  constants: v.optional(
    v.record(
      v.string(),
      v.strictObject({
        kind: v.picklist(["flags", "bigflags", "codes"]),
        /** An export of discord-api-types. Its names win, being the ones that users know. */
        package: v.optional(v.string()),
        /** The address of a table in the pages, which names the remaining bits. */
        table: v.optional(v.string()),
        /** By name, the values that Discord is known to send and that neither source has. */
        add: v.optional(v.record(v.string(), v.number())),
        /** `Type.field`, or `METHOD /path field` for a body that the spec does not name. */
        fields: v.optional(v.array(v.string()), []),
      }),
    ),
    {},
  ),
});

/** `routes/userdoccers.json`: what we add to the pages. Types are in the pages' own notation. */
export type Settings = v.InferOutput<typeof SettingsSchema>;

export interface StaleEntry {
  place: string;
  message: string;
}

export function staleEntry(path: string, cause: string): StaleEntry {
  return { place: `userdoccers.json ${path}`, message: `${cause}: correct or remove the entry` };
}

export function readSettings(file: string): Settings {
  return readEdited(file, SettingsSchema);
}
