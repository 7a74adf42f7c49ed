import type { Constants, Schemas, Shape } from "../../../src/route-index/schemas.ts";
import type { RequestSpec } from "../../../src/routing/endpoint.ts";
import type { SourceRoute } from "./source-route.ts";

/** What `build` takes from Userdoccers. Its reader is in codegen/refresh, which does not ship. */
export interface UnofficialSource {
  /** Every route that bots may call. */
  routes: Omit<SourceRoute, "source">[];
  /** The types of one route. Call it once for each route that the spec lacks. */
  describe(route: { method: string; path: string }, context: DescribeContext): RouteTypes;
  /** The URL of a route's section, whether or not bots may call it. */
  docsOf(route: { method: string; path: string }): string | undefined;
  /** Flag bits, permissions and error codes. */
  constants(): Record<string, Constants>;
  /** Turns the spec's integer fields that hold flags into `flags` shapes, in place. */
  markFlags(schemas: Pick<Schemas, "types" | "operations">): void;
  /** The stale entries of the settings. Call it last: an entry that nothing has used is stale. */
  problems(): { place: string; message: string }[];
}

export interface DescribeContext {
  /** The PascalCase stem of the names for the route's own tables. */
  typeName: string;
  specTypes: Record<string, Shape>;
}

export interface RouteTypes {
  body?: Shape;
  bodyOptional?: true;
  query?: Shape;
  /** Left out when the answer is empty, and `unknown` when the page does not say. */
  result?: Shape;
  /** Set when the body holds a file. */
  wire?: Pick<RequestSpec, "upload">;
  /** The named types that no earlier call has returned. */
  types: Record<string, Shape>;
}
