import type { RequestSpec } from "../routing/endpoint.ts";
import type { RoutePermissions } from "../routing/permission-rules.ts";

export const SCHEMAS_VERSION = 1;

/** `routes/schemas.json`: every fact that the index's own format has no field for. */
export interface Schemas {
  version: typeof SCHEMAS_VERSION;
  /** Keyed by `operationKey`. */
  operations: Record<string, Operation>;
  /** Keyed by the name that the SDK exports. */
  types: Record<string, Shape>;
  /** Named numbers, keyed by the exported name: flag bits, permissions and error codes. */
  constants: Record<string, Constants>;
}

/** One generated function. */
export interface Signature {
  /** `resource.verb`. */
  name: string;
  /** One sentence of our own. Without it, the index's `name` is used. */
  summary?: string;
  /** The `https:` URL of the route's page in Discord's docs, or else in Userdoccers'. */
  docs?: string;
  /** In path order. */
  params: Parameter[];
  /** A ref. Left out when the route takes no body, or one with no fields. */
  body?: Shape;
  /** The caller may leave the body out. */
  bodyOptional?: true;
  /** A ref to an object. Left out when the route has no query parameters. */
  query?: Shape;
  /** Left out when the answer is always empty. */
  result?: Shape;
  /** The answer is sometimes empty: always (`true`), or unless this query parameter is true. */
  resultOptional?: true | { unless: string };
  /** Optional fields that the result, or each item of it, has: always, or `when` a query parameter is true. */
  resultHas?: { fields: string[]; when?: string };
  /** The type of one item of `.all()`, where `wire.paging` is set. */
  item?: Shape;
  wire?: RequestSpec;
}

export interface Operation extends Signature {
  /** Known to be on its way out, or no longer answered, with what to use instead. */
  status?: { kind: "deprecated" | "gone"; note: string };
  /** Replaces the index's `auth` where Discord's docs contradict its spec. */
  auth?: ("bot" | "oauth2" | "none")[];
  aliases?: Alias[];
  /** Left out where `permissions.json` has no entry. */
  permissions?: RoutePermissions;
}

/** A second function for a route, complete in itself. */
export interface Alias extends Signature {
  global?: boolean;
}

export interface Parameter {
  /** The argument's name in snake case. It may differ from the path's placeholder. */
  name: string;
  shape: Shape;
}

/** `min` and `max` bound a string's length, a number's value or an array's size. */
export type Shape = { nullable?: true; min?: number; max?: number } & (
  | { kind: "unknown" | "boolean" | "null" | "integer" | "number" | "bigint" }
  | { kind: "string"; format?: "date-time" | "uri" | "data-uri" | "permissions" }
  /** A snowflake. `of` is its kind in snake case (`channel`), left out when it can be any. */
  | { kind: "id"; of?: string }
  /** An upload. */
  | { kind: "file" }
  /** An answer that is not JSON or text. */
  | { kind: "bytes" }
  | { kind: "literal"; value: string | number | boolean }
  /** An open enum also admits values that are not listed. */
  | { kind: "enum"; members: EnumMember[]; open?: true }
  /** An integer made of the bits of these `constants`. */
  | { kind: "flags"; of: string }
  | { kind: "array"; items: Shape }
  | { kind: "map"; values: Shape }
  | { kind: "object"; fields: Record<string, Field>; variants?: Variants }
  | { kind: "union"; members: Shape[] }
  /** `open` admits unlisted values of the enum referred to, as responses need. */
  | { kind: "ref"; name: string; open?: true }
);

export type Field = Shape & {
  optional?: true;
  /** What the field means, in whole sentences of our own. It may hold Markdown's `code` spans. */
  description?: string;
};

/** The forms of a named object whose enum field `by` decides which other fields it needs. */
export interface Variants {
  by: string;
  /** Keyed by the form's type name. The one with no `values` is for all the others, and for none. */
  cases: Record<string, { values?: (string | number)[]; required?: string[]; omitted?: string[] }>;
}

export interface EnumMember {
  /** As the source spells it, which need not be an identifier. */
  name?: string;
  value: string | number;
}

export interface Constants {
  /** `flags` and `bigflags` values are bit positions; `codes` values are the numbers themselves. */
  kind: "flags" | "bigflags" | "codes";
  values: Record<string, number>;
}

/** Two routes are the same when method and path agree with parameter names blanked. */
export function operationKey(route: { method: string; path: string }): string {
  return `${route.method} ${route.path.replaceAll(/\{[^}]*\}/g, "{}")}`;
}
