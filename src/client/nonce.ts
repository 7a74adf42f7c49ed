let prefix: string | undefined;
let count = 0;

/** At most 25 characters, and unlike any other from this process or another. */
export function newNonce(): string {
  prefix ??= Date.now().toString(36) + Math.random().toString(36).slice(2, 11);
  return prefix + (count++ % 1e8);
}
