import { note, refuseIfBarred, waitingCalls } from "./calls.ts";
import { shedIdentity } from "./dispatch.ts";
import { EVERY_ROUTE, holdUntil, touchIdentity } from "./gates.ts";
import { countInvalid, type InvalidLog } from "./invalid-budget.ts";
import type { LimitedRoute, Outcome, Throttled } from "./protocol.ts";
import {
  type Call,
  type Identity,
  type KnownRoute,
  type Limiter,
  PausedCredential,
} from "./state.ts";
import { unschedule } from "./timeline.ts";

export const CREDENTIAL_PAUSE_MS = 30_000;
/** How long after its cool-down a credential is still let out one probe at a time. */
const PROBATION_MS = 60_000;
const LOW_BUDGET = 0.1;
const MAX_BLOCK_DOUBLINGS = 7;

/** Discord does not count a shared 429 towards a ban. */
export function isInvalid(outcome: Outcome): boolean {
  return (
    outcome.type === "rejected" || (outcome.type === "throttled" && outcome.scope !== "shared")
  );
}

export function discredits(route: LimitedRoute, outcome: Outcome): boolean {
  if (route.credential === undefined || outcome.type === "throttled") return false;
  return outcome.type === "rejected" ? outcome.status === 401 : !!(outcome.gone && route.webhook);
}

export function setInvalid(limiter: Limiter, log: InvalidLog, budget: number): void {
  const before = budget - countInvalid(limiter.invalid, limiter.nowMs);
  const remaining = budget - countInvalid(log, limiter.nowMs);
  limiter.invalid = log;
  const low = budget * LOW_BUDGET;
  if (before > low && remaining <= low) note(limiter, { type: "invalid_budget_low", remaining });
  if (before > 0 && remaining <= 0)
    for (const call of waitingCalls(limiter)) refuseIfBarred(limiter, call);
}

/** A freeze never shortens. */
export function freeze(limiter: Limiter, identity: Identity, forMs: number): void {
  if (limiter.nowMs + forMs <= identity.frozenUntilMs) return;
  identity.frozenUntilMs = limiter.nowMs + forMs;
  note(limiter, { type: "globally_frozen", forMs });
  touchIdentity(limiter, identity);
  shedIdentity(limiter, identity, false);
}

export function pauseCredential(limiter: Limiter, name: string, forMs: number): void {
  const paused = limiter.credentials.get(name) ?? new PausedCredential(name);
  limiter.credentials.set(name, paused);
  if (paused.untilMs <= limiter.nowMs) note(limiter, { type: "credential_paused", forMs });
  paused.untilMs = Math.max(paused.untilMs, limiter.nowMs + forMs);
  limiter.expiries.add(paused, paused.untilMs + PROBATION_MS);
}

/** Lifts a credential's pause if this call was its probe and the answer vouches for it. */
export function endProbe(limiter: Limiter, call: Call, outcome: Outcome | undefined): void {
  const paused = limiter.credentials.get(call.route.credential!);
  if (paused?.probe !== call) return;
  paused.probe = undefined;
  const answered = outcome && (outcome.type !== "opaque" || outcome.unmetered);
  if (answered && outcome.type !== "throttled" && !discredits(call.route, outcome)) {
    unschedule(paused);
    limiter.credentials.delete(paused.name);
  }
}

/** Cloudflare may guard one endpoint, or have banned the IP. A second blocked route tells which. */
export function block(limiter: Limiter, call: Call, known: KnownRoute, outcome: Throttled): void {
  const { nowMs, lastBlock } = limiter;
  const { key } = call.route;
  const repeat = (limiter.holds.get(key)?.untilMs ?? 0) > nowMs;
  if (!repeat) known.blocks++;
  // Nobody knows how long an untimed block lasts, and each try counts against us.
  const doublings =
    outcome.cloudflare === "untimed" ? Math.min(known.blocks - 1, MAX_BLOCK_DOUBLINGS) : 0;
  const forMs = outcome.retryAfterMs * 2 ** Math.max(0, doublings);
  limiter.lastBlock = holdUntil(limiter, key, nowMs + forMs);
  if (lastBlock && lastBlock.key !== key && lastBlock.untilMs > nowMs) {
    holdUntil(limiter, EVERY_ROUTE, nowMs + forMs);
    note(limiter, { type: "globally_frozen", forMs });
  }
}
