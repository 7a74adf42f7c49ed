// The pause rules for network errors, timeouts and 5xx answers.
import { routeStateOf } from "./buckets.ts";
import { isOutage, type PauseScope } from "./pause-scopes.ts";
import { addEvidence, countEvidence, findPause, startPause, type Witness } from "./pauses.ts";
import { candidacyOf } from "./queues.ts";

const BACKOFF_MS = { first: 125, longest: 2_000 };
/** Fewer calls than this are no backlog, and each spends its own retries. */
const BACKLOG = 3;
/** A call that failed lets the next call of its job go first. */
const PLACES_LOST = 5;
/** How many routes must fail before the host is out. Fewer will do if this one is out already. */
const FAILING_ROUTES = { atFirst: 3, withRouteOut: 2 };

/** A failure to connect cannot be one call's own doing, so any two mean that the host is out. */
export function onUnreachable(witness: Witness): void {
  const { limiter, call } = witness;
  if (call.route.callback) return;
  recordFailure(witness);
  // A new number each time, so that two attempts of one call count as two.
  beginOutage(witness, "host_outage", ++limiter.sequence, limiter.calls.size);
}

/** A 5xx may be one call's own doing, so it takes two calls for a route and more for the host. */
export function onFailure(witness: Witness): void {
  const { limiter, call } = witness;
  const { route, sequence } = call;
  if (route.callback) return;
  recordFailure(witness);
  beginOutage(witness, "route_outage", sequence, routeStateOf(limiter, route).calls);
  const needed = FAILING_ROUTES[findPause(witness, "route_outage") ? "withRouteOut" : "atFirst"];
  if (addEvidence(witness, "host_outage", route.key).subjects.size >= needed)
    beginOutage(witness, "host_outage", route.key, limiter.calls.size);
}

/** Sets the call back among the others, and backs off each outage that it probed. */
function recordFailure(witness: Witness): void {
  const { call } = witness;
  candidacyOf(call).failures++;
  // Otherwise it would spend all its retries before a slow bucket let any other call fail.
  call.place += PLACES_LOST;
  for (const { scope, strikes } of call.attempt!.probes) {
    const forMs = Math.min(BACKOFF_MS.longest, BACKOFF_MS.first * 2 ** (strikes - 1));
    if (isOutage(scope)) startPause(witness, scope!, forMs);
  }
}

/** Begins one at the second subject, if the `calls` that it would cover are a backlog. */
function beginOutage(
  witness: Witness,
  scope: PauseScope,
  subject: string | number,
  calls: number,
): void {
  if (findPause(witness, scope)) return;
  if (countEvidence(witness, scope, subject) && calls >= BACKLOG) startPause(witness, scope, 0);
}
