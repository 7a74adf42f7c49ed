import { TimeoutError } from "../../errors/errors.ts";
import { type CallControl, TIMED_OUT } from "../calls/call-control.ts";
import type { PreparedRequest } from "../calls/prepared-request.ts";
import type { Buffering } from "../uploads/buffering.ts";
import { ReadShare } from "../uploads/read-budget.ts";

/** Enough for a file on disk, so that only a slow stream gives up its first turn. */
const GRACE_MS = 50;
const LONGEST_RETRY_MS = 250;

/**
 * Uses a call's turn to read the rest of its streams. Returns false if they are slow: the turn has
 * then gone to other calls, and this one keeps its place for another.
 */
export async function awaitStreams(
  buffering: Buffering,
  { compiled, timeoutMs, retries }: PreparedRequest,
  control: CallControl,
): Promise<boolean> {
  const isFirstTurn = buffering.firstTurnAtMs === undefined;
  // With memory short it keeps the turn, or each call behind it would start to read as well.
  const keepsTurn = !ReadShare.hasRoom("near");
  buffering.hurry(keepsTurn ? "sending" : "near");
  const stallMs = timeoutMs * (retries + 1);
  try {
    if (keepsTurn) await control.wait(buffering.body, stallMs, buffering);
    else if (isFirstTurn) await control.wait(buffering.body, GRACE_MS);
  } catch (thrown) {
    if (thrown !== TIMED_OUT) throw thrown;
  }
  control.throwIfCancelled();
  if (buffering.isWhole) return true;

  const nowMs = performance.now();
  if (nowMs - buffering.progressAtMs >= stallMs) {
    throw new TimeoutError(compiled.key, `a file's stream gave nothing for ${stallMs} ms`);
  }
  const readingMs = nowMs - buffering.firstTurnAtMs!;
  control.ticket!.abandon(true, { retryInMs: Math.min(readingMs / 4, LONGEST_RETRY_MS) });
  return false;
}
