import type { Fields } from "../api/fields.ts";
import { Refusal } from "../api/refusal.ts";
import type { Context } from "../store/context.ts";

export type Path = readonly (string | number)[];

/** What is wrong with one field. Discord publishes no list of these codes, so they come from its users' reports. */
export interface Problem {
  path: Path;
  code: string;
  message: string;
}

/** Gives the problems with a call's fields. An error with a code of its own is thrown instead. */
export type Check = (context: Context) => Iterable<Problem> | void;

/** By method and path, with parameter names blanked. */
export type Checks = Record<string, Check>;

export function required(path: Path): Problem {
  return { path, code: "BASE_TYPE_REQUIRED", message: "This field is required" };
}

export function badLength(path: Path, min: number | undefined, max: number | undefined): Problem {
  if (!min)
    return { path, code: "BASE_TYPE_MAX_LENGTH", message: `Must be ${max} or fewer in length.` };
  if (max === undefined)
    return { path, code: "BASE_TYPE_MIN_LENGTH", message: `Must be ${min} or more in length.` };
  return {
    path,
    code: "BASE_TYPE_BAD_LENGTH",
    message: `Must be between ${min} and ${max} in length.`,
  };
}

/** The positions of the values that repeat an earlier one. Null and undefined never do. */
export function repeats(values: readonly unknown[]): number[] {
  const seen = new Set();
  return values.flatMap((value, position) => {
    const repeated = value != null && seen.has(value);
    seen.add(value);
    return repeated ? position : [];
  });
}

/** Answers with a tree that mirrors the request, as under "Error Messages" in Discord's reference. */
export function refuseIfAny(problems: readonly Problem[]): void {
  if (problems.length === 0) return;
  // A key of the tree can be any text that the caller sent, `__proto__` included.
  const errors: Fields = Object.create(null);
  for (const { path, code, message } of problems) {
    let node = errors;
    for (const step of path) node = (node[step] ??= Object.create(null)) as Fields;
    ((node["_errors"] ??= []) as unknown[]).push({ code, message });
  }
  throw new Refusal({ status: 400, code: 50035, message: "Invalid Form Body", errors });
}
