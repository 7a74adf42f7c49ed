export { associate, claim, type Counter, createCounter, update, waitMs } from "./counter.ts";
export { estimateWaitMs, inspect } from "./inspect.ts";
export { DEFAULT_LIMITS } from "./limits.ts";
export type * from "./protocol.ts";
export { type HeaderSource, readOutcome } from "./read-outcome.ts";
export type { Refill } from "./refill.ts";
export type { Limiter } from "./state.ts";
export { createLimiter, step, wakeAfter } from "./step.ts";
