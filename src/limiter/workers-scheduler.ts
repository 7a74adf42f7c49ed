import type { LimitedRoute } from "./core/protocol/protocol.ts";
import { createScheduler } from "./scheduler.ts";
import type { Scheduler } from "./store.ts";
import type { Ticket } from "./ticket.ts";

/** While another request's answer could give a call its turn at any moment, and otherwise. */
const POLL_MS = { busy: 10, idle: 250 };
/** A poller that is far back in a queue polls less often, as Workers bills CPU time. */
const POLL_MS_PER_POLLER_AHEAD = 4;
/** A poller whose timer is this late belonged to a request that Workers has ended. */
const DEAD_AFTER_MS = 1_750;

/** The calls that one run of code made, and so one request. They share a timer. */
class Poller {
  /** Each with what to call if its request has ended. */
  readonly calls = new Map<Ticket, ((ticket: Ticket) => void) | undefined>();
  readonly out = new Set<Ticket>();
  /** Calls whose turn or denial has yet to be passed on, from this request. */
  readonly decided = new Set<Ticket>();
  /** Pollers that began on the same route and major, counted to tell how many are ahead. */
  readonly line: { readonly key: string; joined: number; left: number };
  readonly place: number;
  readonly sinceMs = performance.now();
  dueAtMs = this.sinceMs;
  timer: ReturnType<typeof setTimeout> | undefined;

  constructor(line: Poller["line"]) {
    this.line = line;
    this.place = line.joined++;
  }
}

/**
 * On Cloudflare Workers, one request may not use another's timers or resolve its promises, and a
 * request can be ended at any moment. So each request polls for its own calls' turns, which also
 * shows that it is alive.
 */
export function createWorkersScheduler(): Scheduler {
  const pollerOf = new WeakMap<Ticket, Poller>();
  const pollers = new Set<Poller>();
  const lines = new Map<string, Poller["line"]>();
  const onDecided = (ticket: Ticket): void => void pollerOf.get(ticket)?.decided.add(ticket);
  const scheduler = createScheduler({ polling: { onDecided, onAttemptEnded } });
  let current: Poller | undefined;
  let reapedAtMs = 0;

  function currentPoller(route: LimitedRoute): Poller {
    if (current) return current;
    const key = `${route.key} ${route.major}`;
    const poller = new Poller(lines.getOrInsert(key, { key, joined: 0, left: 0 }));
    pollers.add(poller);
    void Promise.resolve().then(() => {
      current = undefined;
      poll(poller);
    });
    return (current = poller);
  }

  /** Runs only in the poller's own request. */
  function poll(poller: Poller): void {
    const nowMs = (poller.dueAtMs = performance.now());
    // It was taken for dead while it was only held up.
    if (!pollers.has(poller) && poller.calls.size > 0) {
      pollers.add(poller);
      poller.line.left--;
      for (const call of poller.calls.keys()) if (call.state === "waiting") scheduler.submit(call);
    }
    reap(nowMs);
    const { inMs: wakeMs, inFlight } = scheduler.tick();
    for (const ticket of poller.decided) {
      ticket.deliver();
      if (ticket.isOver) poller.calls.delete(ticket);
      else if (ticket.state === "out") poller.out.add(ticket);
    }
    poller.decided.clear();
    if (poller.calls.size === 0) return retire(poller);

    const waitsForOthers = poller.calls.size > poller.out.size && inFlight > poller.out.size;
    const ahead = poller.place - poller.line.left;
    const backoffMs = Math.min(ahead * POLL_MS_PER_POLLER_AHEAD, (nowMs - poller.sinceMs) / 2);
    const inMs = Math.max(backoffMs, Math.min(wakeMs, POLL_MS[waitsForOthers ? "busy" : "idle"]));
    poller.dueAtMs = nowMs + inMs;
    poller.timer = setTimeout(poll, inMs, poller);
  }

  /** One of a poller's own calls has changed what the others wait for. */
  function onAttemptEnded(ticket: Ticket): void {
    const poller = pollerOf.get(ticket)!;
    poller.out.delete(ticket);
    clearTimeout(poller.timer);
    if (poller !== current) poll(poller);
  }

  function retire(poller: Poller): void {
    const { line } = poller;
    if (pollers.delete(poller) && ++line.left >= line.joined && lines.get(line.key) === line)
      lines.delete(line.key);
  }

  function reap(nowMs: number): void {
    if (nowMs < reapedAtMs + POLL_MS.idle) return;
    reapedAtMs = nowMs;
    for (const poller of pollers) {
      if (nowMs < poller.dueAtMs + DEAD_AFTER_MS) continue;
      retire(poller);
      for (const [ticket, onOrphaned] of [...poller.calls].reverse()) {
        onOrphaned?.(ticket);
        scheduler.withdraw(ticket);
      }
    }
  }

  return {
    ...scheduler,
    enqueue(route, merge, onOrphaned) {
      const poller = currentPoller(route);
      const ticket = scheduler.enqueue(route, merge);
      pollerOf.set(ticket, poller);
      poller.calls.set(ticket, onOrphaned);
      if (ticket.state !== "waiting") poller.decided.add(ticket);
      return ticket;
    },
  };
}
