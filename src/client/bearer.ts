import type { Scheduler } from "../limiter/store.ts";
import type { Ticket } from "../limiter/ticket.ts";
import { type Credentials, credentialsOf } from "../routing/credentials.ts";
import { type CallControl, TIMED_OUT } from "./call-control.ts";
import { timeoutError } from "./call-errors.ts";
import type { BearerAuth } from "./options.ts";
import type { PreparedRequest, SendContext } from "./prepared-request.ts";

/** Whom a call with `auth` is sent as. */
export interface UserCredentials
  extends Credentials, Pick<PreparedRequest, "bearer" | "pendingIdentity"> {}

/** The newest write of a lane that is not yet queued. */
interface Place {
  /** Resolves once it, and every write before it, is queued or has failed. */
  readonly passed: Promise<unknown>;
  /** Its timeout ends it by then, unless Workers has ended its request and so stopped its timer. */
  readonly untilMs: number;
}

const placesByScheduler = new WeakMap<Scheduler, Map<string, Place>>();

/** A function gets no `credential`: a pause would also refuse the token that a refresh brings. */
export function userCredentials({ bearer, identity }: BearerAuth): UserCredentials {
  if (typeof bearer !== "function") {
    const credentials = credentialsOf(bearer, "Bearer", identity);
    if (identity !== undefined) return credentials;
    return { ...credentials, pendingIdentity: Promise.resolve(credentials.identity) };
  }
  if (identity !== undefined) return { identity: `bearer:${identity}`, bearer };

  // The token that names the caller also serves the first attempt, if that leaves at once.
  let fresh: unknown;
  const pendingIdentity = Promise.resolve(bearer()).then((token) => {
    fresh = token;
    setTimeout(() => (fresh = undefined));
    return credentialsOf(token, "Bearer").identity;
  });
  // The call may fail before it looks.
  pendingIdentity.catch(() => {});
  const read = (): unknown => {
    const token = fresh ?? bearer();
    fresh = undefined;
    return token;
  };
  return { identity: "bearer:", bearer: read, pendingIdentity };
}

/**
 * Queues a call once its token, and so its identity, is known. Until then it could be anyone's, so
 * the writes of one lane are queued in the order of their calls, whichever token comes first.
 */
export async function enqueueByToken(
  { calls }: SendContext,
  request: PreparedRequest,
  control: CallControl,
): Promise<Ticket> {
  const { route, timeoutMs } = request;
  const { ahead, leave } = joinLane(calls.scheduler, route.lane, timeoutMs);
  try {
    const identity = await control.wait(request.pendingIdentity, timeoutMs);
    if (ahead) {
      await control.wait(ahead.passed, ahead.untilMs - performance.now()).catch(() => {});
    }
    return calls.enqueue(control, { ...route, identity });
  } catch (thrown) {
    throw thrown === TIMED_OUT ? timeoutError(request) : thrown;
  } finally {
    leave();
  }
}

function joinLane(
  scheduler: Scheduler,
  lane: string | undefined,
  timeoutMs: number,
): { ahead?: Place | undefined; leave: () => void } {
  if (lane === undefined) return { leave() {} };
  const places = placesByScheduler.get(scheduler) ?? new Map<string, Place>();
  placesByScheduler.set(scheduler, places);
  const nowMs = performance.now();
  const newest = places.get(lane);
  const ahead = newest && newest.untilMs > nowMs ? newest : undefined;
  let leave!: () => void;
  const place: Place = {
    passed: Promise.all([ahead?.passed, new Promise<void>((resolve) => (leave = resolve))]).then(
      () => places.get(lane) === place && places.delete(lane),
    ),
    untilMs: Math.max(ahead?.untilMs ?? 0, nowMs + timeoutMs),
  };
  places.set(lane, place);
  return { ahead, leave };
}
