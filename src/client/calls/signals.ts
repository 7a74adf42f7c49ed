import type { CallControl } from "./call-control.ts";

/** One listener serves all of a signal's calls: adding each would be slow, and Node warns past ten. */
const watchers = new WeakMap<AbortSignal, Set<CallControl>>();

export function watchSignal(signal: AbortSignal, call: CallControl): void {
  let calls = watchers.get(signal);
  if (!calls) {
    signal.addEventListener("abort", onAbort);
    watchers.set(signal, (calls = new Set()));
  }
  calls.add(call);
}

export function unwatchSignal(signal: AbortSignal, call: CallControl): void {
  const calls = watchers.get(signal);
  if (!calls?.delete(call) || calls.size > 0) return;
  watchers.delete(signal);
  signal.removeEventListener("abort", onAbort);
}

function onAbort(event: Event): void {
  const signal = event.target as AbortSignal;
  // Newest first, so that ending one call does not give the next its turn.
  for (const call of [...(watchers.get(signal) ?? [])].reverse()) {
    if (call.onAbort) call.onAbort();
    else call.cancel(signal.reason);
  }
}
