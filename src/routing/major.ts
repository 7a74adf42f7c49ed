import { fingerprint } from "../limiter/fingerprint.ts";
import type { ParamKind, Route } from "./endpoint.ts";
import { splitTemplate } from "./template.ts";

/** Where a route's major parameters stand among all of its parameters. */
export function majorPositions({ path, major }: Pick<Route, "path" | "major">): number[] {
  const { names } = splitTemplate(path);
  return major ? major.split("+").map((name) => names.indexOf(name)) : [];
}

/** The major's value, from those of all the parameters: one, two joined by `/`, or `""`. */
export function majorOf(positions: readonly number[], values: readonly string[]): string {
  if (positions.length === 1) return values[positions[0]!]!;
  return positions.map((at) => values[at]).join("/");
}

/** The parameters' values with a fingerprint for each token, so that keys may be made of them. */
export function maskTokens(kinds: readonly ParamKind[], values: readonly string[]): string[] {
  return values.map((value, at) => (kinds[at] === "token" ? fingerprint(value) : value));
}
