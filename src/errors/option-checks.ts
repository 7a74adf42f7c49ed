import { ArgumentError } from "./errors.ts";

/** Query parameter names may not collide with these. */
export const CALL_OPTION_NAMES: readonly string[] = [
  "signal",
  "reason",
  "timeoutMs",
  "maxWaitMs",
  "priority",
  "ordered",
  "repeatWrites",
  "merge",
  "maxAgeMs",
  "auth",
  "searchParams",
  "headers",
];

/** For jobs where an option that was passed over would delete, or show, what it was meant not to. */
export function checkOptionNames(options: unknown, known: readonly string[]): void {
  if (typeof (options ?? {}) !== "object") {
    throw new ArgumentError("options", `must be an object, as in { ${known[0]} }`);
  }
  const unknown = Object.keys(options ?? {}).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new ArgumentError(unknown, `is not an option. The options are ${known.join(", ")}`);
  }
}

/** Returns `value` if it is a boolean, and `fallback` if it is left out. */
export function booleanOption(name: string, value: unknown, fallback: boolean): boolean {
  if (value == null) return fallback;
  if (typeof value === "boolean") return value;
  throw new ArgumentError(name, "must be true or false");
}
