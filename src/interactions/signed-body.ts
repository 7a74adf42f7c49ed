import { ArgumentError } from "../errors/errors.ts";
import { readBody, readHeader, type SignedRequest } from "./raw-request.ts";
import { SignatureError } from "./signature-error.ts";

/** Bounds how long a captured request can be played again. */
const MAX_AGE_SECONDS = 5 * 60;

/** The request's body as text, if Discord signed it within the last five minutes. */
export async function signedBody(request: SignedRequest, publicKey: string): Promise<string> {
  const keyBytes = parsePublicKey(publicKey);
  // The headers come first, so that the body of an unsigned request is never read.
  const signature = readSignature(request);
  const timestamp = readTimestamp(request);
  const pieces = (await readBody(request)) as Uint8Array<ArrayBuffer>[];
  const signed = await new Blob([timestamp, ...pieces]).bytes();

  const key = await crypto.subtle.importKey("raw", keyBytes, "Ed25519", false, ["verify"]);
  if (!(await crypto.subtle.verify("Ed25519", key, signature, signed))) {
    throw new SignatureError("mismatch", "the signature does not match the body and public key");
  }
  return new TextDecoder().decode(signed.subarray(timestamp.length));
}

function parsePublicKey(publicKey: string): Uint8Array<ArrayBuffer> {
  const hex = typeof publicKey === "string" ? publicKey.trim() : "";
  if (/^[\da-f]{64}$/i.test(hex)) return Uint8Array.fromHex(hex);
  throw new ArgumentError("publicKey", "must be the application's public key: 64 hex digits");
}

function readSignature(request: SignedRequest): Uint8Array<ArrayBuffer> {
  const hex = requireHeader(request, "x-signature-ed25519");
  if (/^[\da-f]{128}$/i.test(hex)) return Uint8Array.fromHex(hex);
  throw new SignatureError("malformed", "x-signature-ed25519 is not 128 hex digits");
}

function readTimestamp(request: SignedRequest): string {
  const timestamp = requireHeader(request, "x-signature-timestamp");
  if (!/^\d{1,15}$/.test(timestamp)) {
    throw new SignatureError("malformed", "x-signature-timestamp is not a time in seconds");
  }
  const age = Math.floor(Date.now() / 1000) - Number(timestamp);
  if (Math.abs(age) <= MAX_AGE_SECONDS) return timestamp;
  const gap = `${Math.abs(age)} s ${age > 0 ? "behind" : "ahead of"} this machine's clock`;
  throw new SignatureError("stale", `x-signature-timestamp is ${gap}`);
}

function requireHeader(request: SignedRequest, name: string): string {
  const value = readHeader(request, name);
  if (value) return value;
  throw new SignatureError("missing", `the request has no ${name} header`);
}
