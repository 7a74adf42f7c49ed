import type { Interaction } from "../../generated/index.ts";
import { ArgumentError } from "../errors/errors.ts";
import { type RawRequest, readBody, readHeader } from "./raw-request.ts";
import { SignatureError } from "./signature-error.ts";

/** Bounds how long a captured request can be played again. */
const MAX_AGE_SECONDS = 5 * 60;

/**
 * Checks that Discord signed the request within the last five minutes, and returns its interaction.
 * Rejects with `SignatureError` otherwise, which should be answered with a 401.
 *
 * @param request A web `Request`, a request of Node's `http` server, or `{ body, headers }`.
 * @param publicKey The application's public key, in hex, as the Developer Portal shows it.
 */
export async function verifyInteraction(
  request: Request | RawRequest,
  publicKey: string,
): Promise<Interaction> {
  const keyBytes = parsePublicKey(publicKey);
  // The headers come first, so that the body of an unsigned request is never read.
  const signature = readSignature(request);
  const timestamp = new TextEncoder().encode(readTimestamp(request));
  const signed = concat([timestamp, ...(await readBody(request))]);

  const key = await crypto.subtle.importKey("raw", keyBytes, "Ed25519", false, ["verify"]);
  if (!(await crypto.subtle.verify("Ed25519", key, signature, signed))) {
    throw new SignatureError("mismatch", "the signature does not match the body and public key");
  }
  return parseInteraction(new TextDecoder().decode(signed.subarray(timestamp.length)));
}

function parsePublicKey(publicKey: string): Uint8Array<ArrayBuffer> {
  const bytes = typeof publicKey === "string" && parseHex(publicKey.trim(), 32);
  if (bytes) return bytes;
  throw new ArgumentError("publicKey", "must be the application's public key: 64 hex digits");
}

function readSignature(request: Request | RawRequest): Uint8Array<ArrayBuffer> {
  const bytes = parseHex(requireHeader(request, "x-signature-ed25519"), 64);
  if (bytes) return bytes;
  throw new SignatureError("malformed", "x-signature-ed25519 is not 128 hex digits");
}

function readTimestamp(request: Request | RawRequest): string {
  const timestamp = requireHeader(request, "x-signature-timestamp");
  if (!/^\d{1,15}$/.test(timestamp)) {
    throw new SignatureError("malformed", "x-signature-timestamp is not a time in seconds");
  }
  const age = Math.floor(Date.now() / 1000) - Number(timestamp);
  if (Math.abs(age) <= MAX_AGE_SECONDS) return timestamp;
  const gap = `${Math.abs(age)} s ${age > 0 ? "behind" : "ahead of"} this machine's clock`;
  throw new SignatureError("stale", `x-signature-timestamp is ${gap}`);
}

function requireHeader(request: Request | RawRequest, name: string): string {
  const value = readHeader(request, name);
  if (value) return value;
  throw new SignatureError("missing", `the request has no ${name} header`);
}

/** Fields are not checked: Discord wrote them, and adds to them without notice. */
function parseInteraction(text: string): Interaction {
  let interaction: Interaction | undefined;
  try {
    interaction = JSON.parse(text);
  } catch {
    // The parser's message is dropped, since it quotes the body, which holds a token.
  }
  if (typeof interaction?.type === "number") return interaction;
  throw new SignatureError("malformed", "the body is signed, but is not an interaction");
}

function parseHex(text: string, length: number): Uint8Array<ArrayBuffer> | undefined {
  if (text.length !== length * 2 || !/^[\da-f]*$/i.test(text)) return undefined;
  return new Uint8Array(length).map((_, at) => parseInt(text.slice(at * 2, at * 2 + 2), 16));
}

function concat(pieces: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}
