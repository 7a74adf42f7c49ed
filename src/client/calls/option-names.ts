import { ArgumentError } from "../../errors/errors.ts";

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
