import { DEFAULT_LIMITS } from "./core/protocol/limits.ts";
import type { Limits } from "./core/protocol/protocol.ts";

/** What code in this process, such as the fake Discord, has said about a server. No answer can. */
const defaults = new Map<string, Limits>();
const resets = new Map<string, number>();

/** Replaces the default limits for one base URL. A client's own `limits` still win. */
export function configureBaseUrl(baseUrl: string, limits: Partial<Limits> | undefined): void {
  if (limits) defaults.set(baseUrl, { ...DEFAULT_LIMITS, ...limits });
  else defaults.delete(baseUrl);
}

/** Has the limiters in this process forget all they have learnt of one base URL. */
export function resetBaseUrl(baseUrl: string): void {
  resets.set(baseUrl, resetCount(baseUrl) + 1);
}

export function defaultLimitsFor(baseUrl: string): Limits {
  return defaults.get(baseUrl) ?? DEFAULT_LIMITS;
}

export function resetCount(baseUrl: string): number {
  return resets.get(baseUrl) ?? 0;
}
