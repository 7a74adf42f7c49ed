import { wouldKeep } from "./core/failures/rescue.ts";
import { estimatePaceMs, estimateWaitMs, inspect, pauseOf, usageOf } from "./core/inspect.ts";
import type { Input, Merge, Output } from "./core/protocol/protocol.ts";
import type { StoreInput, StoreOutput } from "./core/state/store-protocol.ts";
import { createLimiter, step, wakeAfter } from "./core/step.ts";
import { continueJob, currentJob } from "./current-job.ts";
import type { LocalLimiter, SharedLimits } from "./shared-limits.ts";
import type { Scheduler } from "./store.ts";
import { Ticket, type TicketHost } from "./ticket.ts";
import { wakeByTimer } from "./timers.ts";

export interface SchedulerOptions {
  /** Connects the store that has the last word on each call. */
  readonly share?: (local: LocalLimiter) => SharedLimits;
  /** Turns the timer off, for an owner that calls `tick` and delivers each decision itself. */
  readonly polling?: Record<"onDecided" | "onAttemptEnded", (ticket: Ticket) => void>;
}

export interface LocalScheduler extends Scheduler {
  /** Returns in how long the next tick is useful, and how many calls are out. */
  tick(): { inMs: number; inFlight: number };
  /** Takes a call out of the limiter without ending its ticket, and puts it back. */
  withdraw(ticket: Ticket): void;
  submit(ticket: Ticket): void;
}

const ownerOf = (from: { owner?: unknown } | undefined) => from?.owner as Ticket | undefined;

/** Runs a limiter on the monotonic clock. Nothing else calls `step`. */
export function createScheduler({ share, polling }: SchedulerOptions = {}): LocalScheduler {
  const limiter = createLimiter(undefined, { shared: !!share });
  const wake = polling ? undefined : wakeByTimer(tick);
  /** Outputs still to hand out, each batch with the call that caused it. */
  const outbox: [(Output | StoreOutput)[], Ticket | undefined][] = [];
  let lastId = 0;

  /** A store may feed an input while it handles an output. The outbox keeps the stack flat. */
  function feed(input: Input | StoreInput, cause?: Ticket): void {
    const outputs = step(limiter, performance.now(), input);
    const last = outputs.at(-1);
    wake?.(last?.type === "wake" ? last.inMs : undefined, !!limiter.expiries.first);
    if (!last || outbox.push([outputs, cause]) > 1) return;
    try {
      for (const [batch, batchCause] of outbox) handle(batch, batchCause);
    } finally {
      outbox.length = 0;
    }
  }

  function handle(outputs: (Output | StoreOutput)[], cause: Ticket | undefined): void {
    for (const output of outputs) {
      if (output.type === "note") {
        (cause ?? ownerOf(limiter.calls.values().next().value))?.addNotice(output.notice);
      } else if (output.type === "send" || output.type === "refuse" || output.type === "merged") {
        cause ??= ownerOf(output);
        ownerOf(output)!.decide(output.type === "send" ? "granted" : output);
      } else if (output.type !== "wake") {
        store?.handle(output);
      }
    }
  }

  function tick(): { inMs: number; inFlight: number } {
    feed({ type: "tick" });
    const inMs = wakeAfter(limiter, limiter.nowMs) ?? Infinity;
    return { inMs, inFlight: limiter.calls.size - limiter.waiting };
  }

  function submit(ticket: Ticket, merge?: Merge): void {
    const { id, route } = ticket;
    feed({ type: "submit", ticket: id, route, job: currentJob(), merge, owner: ticket }, ticket);
    store?.onDemand(route);
  }

  function withdraw(ticket: Ticket): void {
    feed({ type: "abandoned", ticket: ticket.id, unsent: ticket.state !== "out" }, ticket);
    if (ticket.state === "granted") ticket.state = "waiting";
  }

  const host: TicketHost = {
    onDecided: polling?.onDecided ?? ((ticket) => ticket.deliver()),
    pauseOf: (id) => pauseOf(limiter, id),
    wouldKeep: (id) => wouldKeep(performance.now(), limiter.calls.get(id)),
    isServed: (id) => !!limiter.calls.get(id)?.merged?.leader.attempt,
    servesOthers: (id) => !!limiter.calls.get(id)?.merged?.members.length,
    report(ticket, input) {
      const known = limiter.calls.get(ticket.id);
      if (known && input.type === "settled" && ticket.isOver) continueJob(known.job.id);
      feed(input, ticket);
      if (input.type !== "settled" && input.type !== "abandoned") return;
      if (known) store?.onDemand(known.route);
      else if (!ticket.isOver) submit(ticket);
      polling?.onAttemptEnded(ticket);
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
        const ticket = ownerOf(known)!;
        if (ticket.state !== "waiting" || !matches(ticket.id, known.route)) continue;
        ticket.decide({ type: "store_failed", error: error() });
        host.report(ticket, { type: "abandoned", ticket: ticket.id, unsent: true });
      }
    },
  });

  return {
    enqueue(route, merge) {
      const ticket = new Ticket(host, ++lastId, route);
      submit(ticket, merge);
      return ticket;
    },
    tick,
    withdraw,
    submit,
    paceMs: (route) => estimatePaceMs(limiter, performance.now(), route),
    waitMs: (route) => estimateWaitMs(limiter, performance.now(), route),
    inspect: () => inspect(limiter, performance.now()),
  };
}
