import type { LimitedRoute } from "./core/protocol.ts";
import type { QueuedCall } from "./queued-call.ts";
import { createScheduler } from "./scheduler.ts";
import type { Scheduler } from "./store.ts";
import type { Denial, Ticket } from "./ticket.ts";

/** While another request's answer could give a call its turn at any moment, and otherwise. */
const POLL_MS = { busy: 10, idle: 250 };
/** A poller that is far back in a queue polls less often, as Workers bills CPU time. */
const POLL_MS_PER_POLLER_AHEAD = 4;
/** A poller whose timer is this late belonged to a request that Workers has ended. */
const DEAD_AFTER_MS = 1_750;

/** The calls that one run of code made, and so one request. They share a timer. */
interface Poller {
  readonly calls: Set<PolledCall>;
  /** Calls whose turn or denial has yet to be passed on, from this request. */
  readonly decided: Set<PolledCall>;
  /** Pollers that began on the same route and major, counted to tell how many are ahead. */
  readonly line: { readonly key: string; joined: number; left: number };
  readonly place: number;
  readonly sinceMs: number;
  dueAtMs: number;
  timer?: ReturnType<typeof setTimeout>;
  /** How many of its calls are out. */
  out: number;
}

interface PolledCall {
  readonly route: LimitedRoute;
  readonly poller: Poller;
  /** Undefined once its request was taken for dead. */
  queued: QueuedCall | undefined;
  resolve: ((turn: Promise<Denial | undefined>) => void) | undefined;
  isOut: boolean;
  readonly onOrphaned: () => void;
}

/**
 * On Cloudflare Workers, one request may not use another's timers or resolve its promises, and a
 * request can be ended at any moment. So each request polls for its own calls' turns, which also
 * shows that it is alive.
 */
export function createWorkersScheduler(): Scheduler {
  const byQueued = new Map<QueuedCall, PolledCall>();
  const pollers = new Set<Poller>();
  const lines = new Map<string, Poller["line"]>();
  const scheduler = createScheduler({
    onDecided(queued) {
      const call = byQueued.get(queued);
      call?.poller.decided.add(call);
    },
  });
  let current: Poller | undefined;
  let callsOut = 0;
  let reapedAtMs = 0;

  function currentPoller({ key: routeKey, major }: LimitedRoute): Poller {
    if (current) return current;
    const key = `${routeKey} ${major}`;
    const line = lines.get(key) ?? { key, joined: 0, left: 0 };
    lines.set(key, line);
    const sinceMs = performance.now();
    const place = line.joined++;
    const poller: Poller = {
      calls: new Set(),
      decided: new Set(),
      line,
      place,
      sinceMs,
      dueAtMs: sinceMs,
      out: 0,
    };
    pollers.add(poller);
    void Promise.resolve().then(() => {
      current = undefined;
      poll(poller);
    });
    return (current = poller);
  }

  function submit(call: PolledCall): void {
    call.queued = scheduler.enqueue(call.route);
    byQueued.set(call.queued, call);
    if (!call.queued.isWaiting) call.poller.decided.add(call);
  }

  function setOut(call: PolledCall, isOut: boolean): void {
    const change = call.queued ? Number(isOut) - Number(call.isOut) : 0;
    call.isOut = isOut;
    call.poller.out += change;
    callsOut += change;
  }

  function forget(call: PolledCall): void {
    setOut(call, false);
    call.poller.calls.delete(call);
    byQueued.delete(call.queued!);
  }

  /** Runs only in the poller's own request. */
  function deliver(poller: Poller): void {
    for (const call of poller.decided) {
      const { queued, resolve } = call;
      if (!queued || queued.isWaiting) poller.decided.delete(call);
      if (!queued || queued.isWaiting || !resolve) continue;
      poller.decided.delete(call);
      call.resolve = undefined;
      if (queued.isOver) forget(call);
      else setOut(call, true);
      resolve(queued.turn());
    }
  }

  function poll(poller: Poller): void {
    const nowMs = (poller.dueAtMs = performance.now());
    if (poller.calls.size === 0) return retire(poller);
    // It was taken for dead while it was only held up.
    if (!pollers.has(poller)) {
      pollers.add(poller);
      poller.line.left--;
      for (const call of poller.calls) if (!call.queued && !call.isOut) submit(call);
    }
    reap(nowMs);
    const wakeMs = scheduler.tick() ?? Infinity;
    deliver(poller);
    const waitsForOthers = poller.calls.size > poller.out && callsOut > poller.out;
    const ahead = poller.place - poller.line.left;
    const backoffMs = Math.min(ahead * POLL_MS_PER_POLLER_AHEAD, (nowMs - poller.sinceMs) / 2);
    const inMs = Math.max(
      backoffMs,
      Math.min(wakeMs, waitsForOthers ? POLL_MS.busy : POLL_MS.idle),
    );
    poller.dueAtMs = nowMs + inMs;
    poller.timer = setTimeout(poll, inMs, poller);
  }

  /** One of the poller's own calls has changed what the others wait for. */
  function pollNow(poller: Poller): void {
    if (poller === current) return deliver(poller);
    clearTimeout(poller.timer);
    poll(poller);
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
      callsOut -= poller.out;
      poller.out = 0;
      for (const call of [...poller.calls].reverse()) {
        const { queued } = call;
        byQueued.delete(queued!);
        call.queued = undefined;
        call.onOrphaned();
        queued?.abandon(!call.isOut);
      }
    }
  }

  function enqueue(route: LimitedRoute, onOrphaned?: (ticket: Ticket) => void): Ticket {
    const poller = currentPoller(route);
    const call: PolledCall = {
      route,
      poller,
      queued: undefined,
      resolve: undefined,
      isOut: false,
      onOrphaned: () => onOrphaned?.(ticket),
    };
    let isOver = false;

    function endAttempt(retryInMs: number | undefined, tell: (queued: QueuedCall) => void): void {
      if (isOver) return;
      setOut(call, false);
      if (call.queued) tell(call.queued);
      else if (retryInMs !== undefined && pollers.has(poller)) submit(call);
      if (retryInMs === undefined) {
        isOver = true;
        forget(call);
        poller.decided.delete(call);
        call.resolve?.(Promise.resolve({ type: "cancelled" }));
      }
      pollNow(poller);
    }

    const ticket: Ticket = {
      turn: () =>
        new Promise((resolve) => {
          if (isOver) return resolve({ type: "cancelled" });
          call.resolve = resolve;
          deliver(poller);
        }),
      written: () => call.queued?.written(),
      countCopy: () => call.queued?.countCopy(),
      leaveLanes: () => call.queued?.leaveLanes(),
      settle: (outcome, roundTripMs, retryInMs) =>
        endAttempt(retryInMs, (queued) => queued.settle(outcome, roundTripMs, retryInMs)),
      abandon: (unsent, retryInMs) =>
        endAttempt(retryInMs, (queued) => queued.abandon(unsent, retryInMs)),
      fail: (unsent, retryInMs) =>
        endAttempt(retryInMs, (queued) => queued.fail(unsent, retryInMs)),
      pause: () => call.queued?.pause(),
      get isProbe() {
        return !!call.queued?.isProbe;
      },
      takeNotices: () => call.queued?.takeNotices() ?? [],
    };
    poller.calls.add(call);
    submit(call);
    return ticket;
  }

  return {
    enqueue,
    waitMs: (route) => scheduler.waitMs(route),
    inspect: () => scheduler.inspect(),
  };
}
