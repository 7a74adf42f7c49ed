export { associate, claim, type Counter, createCounter, update, waitMs } from "./core/counter.ts";
export { estimateWaitMs, inspect } from "./core/inspect.ts";
export { DEFAULT_LIMITS } from "./core/limits.ts";
export type * from "./core/protocol.ts";
export { type HeaderSource, readOutcome } from "./read-outcome.ts";
export type { Refill } from "./core/refill.ts";
export type { Limiter } from "./core/state.ts";
export { createLimiter, step, wakeAfter } from "./core/step.ts";
