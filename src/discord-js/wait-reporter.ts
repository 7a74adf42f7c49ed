import { MAX_TIMER_MS } from "../limiter/timers.ts";
import type { BotCall, Queue } from "./bot-call.ts";
import { debugWait } from "./events.ts";
import { describeWait, rejectionFor } from "./rate-limits.ts";
import { BURST, type RestManager } from "./rest-manager.ts";

/** A store, or another route's answer, can start a pause with no sign on this route. */
const RECHECK_MS = 50;

/**
 * Emits `rateLimited`, and applies `rejectOnRateLimit`, for the waits that the limiter foresees. As
 * in discord.js, only the first call of a queue reports one, so a backlog emits once for each wait.
 */
export class WaitReporter {
  readonly #queues = new Map<string, Queue>();

  add(call: BotCall): void {
    const { key: routeKey, major, sublimit = "" } = call.route;
    const key = `${routeKey} ${major} ${sublimit}`;
    const queue = this.#queues.getOrInsert(key, {
      key,
      first: undefined,
      last: undefined,
      cancel: undefined,
    });
    call.queue = queue;
    call.ahead = queue.last;
    if (queue.last) queue.last.behind = call;
    queue.first ??= call;
    queue.last = call;
    this.recheck(call);
  }

  delete(call: BotCall): void {
    const { ahead, behind } = call;
    const queue = call.queue!;
    call.ahead = call.behind = undefined;
    if (ahead) ahead.behind = behind;
    else queue.first = behind;
    if (behind) behind.ahead = ahead;
    else queue.last = ahead;
    if (!ahead) schedule(queue, 0);
    if (!queue.first) this.#queues.delete(queue.key);
  }

  /** The call has begun to wait. */
  recheck(call: BotCall, inMs = 0): void {
    if (call.queue!.first === call) schedule(call.queue!, inMs);
  }

  /** Whether the call is queued behind an older one, and has never been sent. */
  isBehind({ ahead, control, lastAttempt }: BotCall): boolean {
    return !!ahead && !!control.ticket && !control.attempt && !lastAttempt;
  }
}

function schedule(queue: Queue, inMs: number): void {
  queue.cancel?.();
  queue.cancel = undefined;
  const call = queue.first;
  if (!call || call.routeData.majorParameter === BURST) return;
  if (!wantsWaits(call.rest)) return;
  // What a listener or the rule throws is the call's error, as in discord.js.
  const run = (): void => void check(queue, call).catch((error) => rejectUnsent(call, error));
  if (inMs === 0) {
    const immediate = setImmediate(run);
    queue.cancel = () => clearImmediate(immediate);
  } else {
    const timer = setTimeout(run, Math.min(inMs + RECHECK_MS, MAX_TIMER_MS));
    queue.cancel = () => clearTimeout(timer);
  }
}

function wantsWaits(rest: RestManager): boolean {
  const listeners = rest.listenerCount("rateLimited") + rest.listenerCount("restDebug");
  return listeners > 0 || !!rest.options.rejectOnRateLimit;
}

async function check(queue: Queue, call: BotCall): Promise<void> {
  if (call.control.attempt) return;
  const pause = call.control.ticket?.pause();
  schedule(queue, pause?.ms ?? 1);
  if (!pause) return;
  const data = describeWait(call, pause);
  // discord.js has no event for a limit that its counters cannot show.
  if (pause.kind !== "hidden") call.rest.emit("rateLimited", data);
  const rejection = await rejectionFor(call, data);
  if (rejection) rejectUnsent(call, rejection);
  else debugWait(call, "is queued", data);
}

/** The rule may take longer than the wait, and a call that has left may be applied. */
function rejectUnsent({ control }: BotCall, error: unknown): void {
  if (control.ticket?.pause()) control.cancel(error);
}
