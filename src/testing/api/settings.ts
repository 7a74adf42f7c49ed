// A mistyped setting would otherwise make a test pass for the wrong reason.

export function requirePositive(figures: Record<string, number>): void {
  for (const [name, value] of Object.entries(figures)) {
    if (!(value > 0)) throw new RangeError(`${name} must be a positive number, not ${value}`);
  }
}

export function requireOneOf(name: string, value: string, known: readonly string[]): void {
  if (known.includes(value)) return;
  throw new TypeError(`${name} must be one of ${known.join(", ")}, not "${value}"`);
}
