import { generateKeyPairSync, sign } from "node:crypto";

/** An application's key pair. */
export interface Signer {
  /** In hex, as the Developer Portal shows it. */
  publicKey: string;
  headersFor(body: string): Record<string, string>;
}

export function createSigner(): Signer {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  return {
    // The raw key is the end of its DER form.
    publicKey: publicKey.export({ format: "der", type: "spki" }).subarray(-32).toString("hex"),
    headersFor(body) {
      // Not the fake's clock: the bot checks this against its own, which `now` does not move.
      const timestamp = String(Math.floor(Date.now() / 1000));
      return {
        "content-type": "application/json",
        "x-signature-timestamp": timestamp,
        "x-signature-ed25519": sign(null, Buffer.from(timestamp + body), privateKey).toString(
          "hex",
        ),
      };
    },
  };
}
