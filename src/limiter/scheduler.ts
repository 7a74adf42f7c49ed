import { estimateWaitMs, inspect, pauseOf, usageOf } from "./core/inspect.ts";
import type { Input, LimitedRoute, Output } from "./core/protocol.ts";
import { createLimiter, step, wakeAfter } from "./core/step.ts";
import type { StoreInput, StoreOutput } from "./core/store-protocol.ts";
import { continueJob, currentJob } from "./current-job.ts";
import { type CallHost, QueuedCall } from "./queued-call.ts";
import type { LocalLimiter, SharedLimits } from "./shared-limits.ts";
import type { Scheduler } from "./store.ts";
import { wakeByTimer } from "./timers.ts";

export interface SchedulerOptions {
  /** Connects the store that has the last word on each call. */
  readonly share?: (local: LocalLimiter) => SharedLimits;
  /** Turns the timer off, for an owner that calls `tick` itself and wants to hear of each decision. */
  readonly onDecided?: (call: QueuedCall) => void;
}

export interface LocalScheduler extends Scheduler {
  enqueue(route: LimitedRoute): QueuedCall;
  /** Returns in how long the next tick is useful. */
  tick(): number | undefined;
}

const ownerOf = (from: { owner?: unknown } | undefined) => from?.owner as QueuedCall | undefined;

/** Runs a limiter on the monotonic clock. Nothing else calls `step`. */
export function createScheduler({ share, onDecided }: SchedulerOptions = {}): LocalScheduler {
  const limiter = createLimiter(undefined, { shared: !!share });
  const wake = onDecided ? undefined : wakeByTimer(tick);
  /** Outputs still to hand out, each batch with the call that caused it. */
  const outbox: [(Output | StoreOutput)[], QueuedCall | undefined][] = [];
  let lastId = 0;

  /** A store may feed an input while it handles an output. The outbox keeps the stack flat. */
  function feed(input: Input | StoreInput, cause?: QueuedCall): void {
    const outputs = step(limiter, performance.now(), input);
    const last = outputs.at(-1);
    wake?.(last?.type === "wake" ? last.inMs : undefined, !!limiter.expiries.first);
    if (!last || outbox.push([outputs, cause]) > 1) return;
    try {
      for (const [batch, batchCause] of outbox)
        for (const output of batch) handle(output, batchCause);
    } finally {
      outbox.length = 0;
    }
  }

  function handle(output: Output | StoreOutput, cause: QueuedCall | undefined): void {
    switch (output.type) {
      case "wake":
        return;
      case "note":
        return (cause ?? ownerOf(limiter.calls.values().next().value))?.addNotice(output.notice);
      case "send":
        return ownerOf(output)?.decide(output.probe ? "probing" : "granted");
      case "refuse":
        return ownerOf(output)?.decide(output);
      default:
        return store?.handle(output);
    }
  }

  function tick(): number | undefined {
    feed({ type: "tick" });
    return wakeAfter(limiter, limiter.nowMs);
  }

  const host: CallHost = {
    onDecided,
    pauseOf: (id) => pauseOf(limiter, id),
    report(call, input) {
      const known = limiter.calls.get(call.id);
      if (known && input.type === "settled" && call.isOver) continueJob(known.job.id);
      feed(input, call);
      if (known && input.type !== "written") store?.onDemand(known.route);
    },
  };

  const store: SharedLimits | undefined = share?.({
    feed: (input) =>
      feed(input, "ticket" in input ? ownerOf(limiter.calls.get(input.ticket)) : undefined),
    usage: (identity) => usageOf(limiter, performance.now(), identity),
    notify: (id, notice) => ownerOf(limiter.calls.get(id))?.addNotice(notice),
    fail(matches, error) {
      // Newest first, so that ending one does not give the next its turn.
      for (const known of [...limiter.calls.values()].reverse()) {
        const call = ownerOf(known)!;
        if (!call.isWaiting || !matches(call.id, known.route)) continue;
        call.decide({ type: "store_failed", error: error() });
        host.report(call, { type: "abandoned", ticket: call.id, unsent: true });
      }
    },
  });

  return {
    enqueue(route) {
      const call = new QueuedCall(host, ++lastId);
      feed({ type: "submit", ticket: call.id, route, job: currentJob(), owner: call }, call);
      store?.onDemand(route);
      return call;
    },
    tick,
    waitMs: (route) => estimateWaitMs(limiter, performance.now(), route),
    inspect: () => inspect(limiter, performance.now()),
  };
}
