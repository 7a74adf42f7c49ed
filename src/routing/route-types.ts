import type { Endpoint, Route } from "./endpoint.ts";

/** The names of a path's parameters. */
type ParameterOf<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParameterOf<Rest>
  : never;

/** What a route at this path may name as its major: one of its parameters, or two. */
export type MajorOf<Path> = ParameterOf<Path> | `${ParameterOf<Path>}+${ParameterOf<Path>}`;

/** A route whose major, if it has one, is in its path. */
export interface RouteAt<Path extends string> extends Route {
  readonly path: Path;
  readonly major?: MajorOf<Path> | undefined;
}

/** `table satisfies MajorsInPaths<typeof table>` fails on a route whose major is not in its path. */
export type MajorsInPaths<Table extends Readonly<Record<string, Endpoint>>> = {
  readonly [Name in keyof Table]: Table[Name]["route"]["major"] extends undefined
    ? unknown
    : { readonly route: RouteAt<Table[Name]["route"]["path"]> };
};
