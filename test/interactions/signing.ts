import { generateKeyPairSync, sign } from "node:crypto";

// Signed with node:crypto and not by the fake, so that the two cannot share a mistake.
const keys = generateKeyPairSync("ed25519");

export const publicKey = Buffer.from(
  keys.publicKey.export({ format: "jwk" }).x!,
  "base64url",
).toString("hex");

export const nowSeconds = () => Math.floor(Date.now() / 1000);

/** A body with the headers that Discord would send it with. */
export function signed<Body extends string | Buffer>(
  body: Body,
  timestamp: number | string = nowSeconds(),
) {
  const message = Buffer.concat([Buffer.from(String(timestamp)), Buffer.from(body)]);
  const headers = {
    "x-signature-ed25519": sign(null, message, keys.privateKey).toString("hex"),
    "x-signature-timestamp": String(timestamp),
  };
  return { body, headers };
}

/** A ping's JSON, padded to this many bytes. */
export function pingOfSize(bytes: number) {
  return `${'{"type":1,"token":"'.padEnd(bytes - 2, "x")}"}`;
}
