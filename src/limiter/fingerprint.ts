/**
 * Stands in for a token in keys, events and Redis. 64 bits cannot give a token back, and Web
 * Crypto, the only hash that every runtime has, is asynchronous.
 */
export function fingerprint(secret: string): string {
  let high = 0x811c9dc5;
  let low = 0x9e3779b9;
  for (let index = 0; index < secret.length; index++) {
    const code = secret.charCodeAt(index);
    high = Math.imul(high ^ code, 0x85ebca6b);
    low = Math.imul(low ^ code, 0xc2b2ae35);
    high ^= low >>> 15;
    low ^= high >>> 13;
  }
  return (high >>> 0).toString(36).padStart(7, "0") + (low >>> 0).toString(36);
}
