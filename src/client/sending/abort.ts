import type { CallControl } from "../calls/call-control.ts";
import { countUnreferenced } from "../calls/keep-alive.ts";
import type { SendContext } from "../calls/prepared-request.ts";
import { unwatchSignal } from "../calls/signals.ts";

/** How long later writes still wait for a request whose caller has gone. */
const HOLDS_LANES_MS = 2000;

/** As `sent`, but it does not wait for a request that runs on after `signal` has aborted. */
export function rejectAtAbort<Result>(
  sent: Promise<Result>,
  context: SendContext,
  control: CallControl,
  signal: AbortSignal,
): Promise<Result> {
  const { events } = control;
  const result = new Promise<Result>((resolve, reject) => {
    sent.then(resolve, reject);
    control.onAbort = () => {
      abort(context, control, signal.reason);
      if (!control.runsOn) return;
      unwatchSignal(signal, control);
      reject(signal.reason);
    };
  });
  if (!events) return result;
  // A continuation runs in the caller's async context, and `onAbort` in that of whoever aborts.
  return result.catch((error: unknown) => {
    if (control.runsOn) events.failed(error);
    throw error;
  });
}

/**
 * Ends a call whose caller has gone. Discord counts a request that has left whole, so that one runs
 * on to its answer, for the limiter to read.
 */
export function abort({ calls, proxy }: SendContext, control: CallControl, reason: unknown): void {
  if (control.runsOn) return;
  // Only hanging up takes a request out of the queue of `routecord proxy`, which has its own limiter.
  if (!control.attempt || !control.isWritten || proxy?.isKnown) return control.cancel(reason);

  const isUnreferenced = control.unref();
  // A socket that is not ours would hold the process open, so its request gets no more time.
  const timer = isUnreferenced
    ? setTimeout(() => control.ticket!.tell("unawaited"), HOLDS_LANES_MS).unref()
    : setTimeout(() => control.cancel(reason), HOLDS_LANES_MS);
  if (isUnreferenced) countUnreferenced(1);
  control.runsOn = {
    end() {
      clearTimeout(timer);
      calls.aborted.delete(control);
      if (isUnreferenced) countUnreferenced(-1);
    },
  };
  calls.aborted.add(control);
  calls.delete(control, undefined);
}
