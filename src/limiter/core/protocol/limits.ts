import type { Limits } from "./protocol.ts";

export const DEFAULT_LIMITS: Limits = {
  globalPerSecond: 50,
  invalidBudget: 9_000,
  maxPending: 100_000,
};

/** The limits that were given, each checked. */
export function explicitLimits(limits: Partial<Limits> | undefined): Partial<Limits> {
  const given = Object.entries(limits ?? {}).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!(name in DEFAULT_LIMITS)) {
      throw new RangeError(
        `limits.${name} is not one of ${Object.keys(DEFAULT_LIMITS).join(", ")}`,
      );
    }
    if (typeof value !== "number" || !(value > 0)) {
      throw new RangeError(`limits.${name} must be a positive number, not ${String(value)}`);
    }
  }
  return Object.fromEntries(given);
}
