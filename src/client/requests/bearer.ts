import { laneUses } from "../../limiter/core/order/lanes.ts";
import type { LaneUse } from "../../limiter/core/protocol/protocol.ts";
import type { Scheduler } from "../../limiter/store.ts";
import type { Ticket } from "../../limiter/ticket.ts";
import { type Credentials, credentialsOf } from "../../routing/credentials.ts";
import { type CallControl, TIMED_OUT } from "../calls/call-control.ts";
import type { BearerAuth } from "../calls/options.ts";
import type { PreparedRequest, SendContext } from "../calls/prepared-request.ts";
import { timeoutError } from "../errors/call-errors.ts";

/** Whom a call with `auth` is sent as. */
export interface UserCredentials
  extends Credentials, Pick<PreparedRequest, "bearer" | "pendingIdentity"> {}

/** The writes of a lane that are not yet queued. */
interface Place {
  /** Resolves once each is queued or has failed. */
  readonly passed: Promise<unknown>;
  /** Their timeouts end them by then, unless Workers has ended a request and so stopped its timer. */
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
  const { ahead, leave } = joinLanes(calls.scheduler, laneUses(route), timeoutMs);
  try {
    const identity = await control.wait(request.pendingIdentity, timeoutMs);
    if (ahead.length > 0) {
      const { passed, untilMs } = merged(ahead);
      await control.wait(passed, untilMs - performance.now()).catch(() => {});
    }
    return calls.enqueue(control, { ...route, identity });
  } catch (thrown) {
    throw thrown === TIMED_OUT ? timeoutError(request) : thrown;
  } finally {
    leave();
  }
}

function joinLanes(
  scheduler: Scheduler,
  lanes: readonly LaneUse[],
  timeoutMs: number,
): { ahead: Place[]; leave: () => void } {
  const places = placesByScheduler.getOrInsertComputed(scheduler, () => new Map());
  const nowMs = performance.now();
  const open = (key: string): Place[] => {
    const place = places.get(key);
    return place && place.untilMs > nowMs ? [place] : [];
  };
  // Writes that share a lane do not wait for each other, so they are kept apart from the rest.
  const keyOf = (name: string, shared?: boolean): string => (shared ? `shared ${name}` : name);
  const ahead = lanes.flatMap(({ name, shared }) =>
    shared ? open(name) : [...open(name), ...open(keyOf(name, true))],
  );
  const { promise: passed, resolve: leave } = Promise.withResolvers<void>();
  const own: Place = {
    passed,
    untilMs: Math.max(merged(ahead).untilMs, nowMs + timeoutMs),
  };
  for (const { name, shared } of lanes) {
    const key = keyOf(name, shared);
    const place = merged([...open(key), own]);
    places.set(key, place);
    void place.passed.then(() => places.get(key) === place && places.delete(key));
  }
  return { ahead, leave };
}

function merged(places: readonly Place[]): Place {
  return {
    passed: Promise.all(places.map(({ passed }) => passed)).then(() => {}),
    untilMs: places.reduce((latest, { untilMs }) => Math.max(latest, untilMs), 0),
  };
}
