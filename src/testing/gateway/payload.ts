// Readers for what a bot sends, which may be anything.
import { isFields } from "../api/fields.ts";
import { CLOSE, Violation } from "./protocol.ts";

export interface Payload {
  op: unknown;
  d: unknown;
}

export function decode(bytes: Buffer): Payload {
  try {
    const payload: unknown = JSON.parse(bytes.toString());
    if (isFields(payload)) return { op: payload.op, d: payload.d };
  } catch {
    // Discord has one answer for whatever it cannot read.
  }
  throw undecodable();
}

export function undecodable(): Violation {
  return new Violation(CLOSE.decodeError, "Error while decoding payload.");
}

/** 0 for anything but a positive number. */
export function countOf(value: unknown): number {
  return typeof value === "number" && value > 0 ? Math.ceil(value) : 0;
}

/** One id or name, or a list of them. */
export function textsOf(value: unknown): string[] {
  return [value]
    .flat()
    .filter((item) => typeof item === "string" || typeof item === "number")
    .map(String);
}
