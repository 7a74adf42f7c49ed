import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Answer } from "./answer.ts";

export interface Latency {
  /** Half is spent before a request is counted, and half after. */
  roundTripMs: number;
  /** Each leg is longer or shorter by up to this much. Default 0. */
  jitterMs?: number;
}

/**
 * - `reset`: the connection is dropped with no answer.
 * - `stall`: no answer ever comes.
 * - `server_error`: a 5xx page takes the answer's place.
 * - `truncate`: the connection ends half-way through the answer's body.
 * - `stall_body`: half of the answer's body comes, and then nothing.
 * - `slow`: the call takes effect at once, and its answer comes `delayMs` later.
 */
export type FaultKind = (typeof FAULT_KINDS)[number];

export const FAULT_KINDS = [
  "reset",
  "stall",
  "server_error",
  "truncate",
  "stall_body",
  "slow",
] as const;

export interface Fault {
  kind: FaultKind;
  /** The call takes effect first. Default false; always so for the last three kinds. */
  applied?: boolean;
  /** Of a `server_error`. Default 502. */
  status?: number;
  /** Of a `slow` answer, in real time. */
  delayMs?: number;
}

export function strikesFirst({ kind, applied }: Fault): boolean {
  return !applied && (kind === "reset" || kind === "stall" || kind === "server_error");
}

/** One leg of a round trip, for a `draw` from 0 to 1. */
export function legMs({ roundTripMs, jitterMs = 0 }: Latency, draw: number): number {
  return Math.round(roundTripMs / 2 + (draw * 2 - 1) * jitterMs);
}

export function travel(latency: Latency, draw: number): Promise<void> {
  return wait(legMs(latency, draw));
}

export async function wait(ms: number): Promise<void> {
  if (ms > 0) await sleep(ms, undefined, { ref: false });
}

export function deliver(
  response: ServerResponse,
  answer: Answer | undefined,
  fault: FaultKind | undefined,
): void {
  const cut = fault === "truncate" || fault === "stall_body";
  // An answer with no body to cut is lost whole.
  if (!answer || fault === "reset" || fault === "stall" || (cut && !answer.body)) {
    if (fault === "reset" || fault === "truncate") response.socket?.resetAndDestroy();
    return;
  }
  const { status, headers, body = "" } = answer;
  if (status !== 204) headers["content-length"] = String(Buffer.byteLength(body));
  response.writeHead(status, headers);
  if (!cut) return void response.end(body);
  const bytes = Buffer.from(body);
  response.write(bytes.subarray(0, bytes.length >> 1), () => {
    if (fault === "truncate") response.socket?.end();
  });
}
