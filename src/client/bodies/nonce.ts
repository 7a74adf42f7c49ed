let prefix: string | undefined;
let count = 0;

/**
 * Gives a message's fields a nonce of ours, and returns whether Discord will drop a second copy.
 * The caller's own nonce is never enforced for them: it may be one that they use again.
 */
export function addNonce(fields: Record<string, unknown>): boolean {
  if (fields.nonce == null && fields.enforce_nonce !== false) {
    fields.nonce = newNonce();
    fields.enforce_nonce = true;
  }
  return fields.enforce_nonce === true;
}

/** At most 25 characters, and unlike any other from this process or another. */
function newNonce(): string {
  prefix ??= Date.now().toString(36) + Math.random().toString(36).slice(2, 11);
  return prefix + (count++ % 1e8);
}
