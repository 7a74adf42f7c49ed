import { pause } from "../limiter/core/counter.ts";
import { holdKeys, holdUntil } from "../limiter/core/gates.ts";
import { discredits, freeze, pauseCredential } from "../limiter/core/penalties.ts";
import type { Outcome } from "../limiter/core/protocol.ts";
import type { Bucket, Call, Limiter } from "../limiter/core/state.ts";

/** Something that stops calls for a time, as both the limiter and the noticeboard know it. */
export interface Bar {
  readonly name: string;
  /** Until when the limiter has it. */
  untilMs(): number | undefined;
  impose(forMs: number): void;
}

/** Every bar that could stop a call that is out on `bucket`, which Redis knows as `bucketName`. */
export function barsOn(limiter: Limiter, call: Call, bucketName: string): Bar[] {
  const { identity, route } = call;
  const { credential } = route;
  const bucket = call.gate as Bucket;
  const bars: Bar[] = [
    {
      name: `freeze ${identity.name}`,
      untilMs: () => identity.frozenUntilMs,
      impose: (forMs) => freeze(limiter, identity, forMs),
    },
    // A route with no limit of its own has no record to keep a cooldown in.
    {
      name: `bucket ${bucketName}`,
      untilMs: () => bucket.counter.pausedUntilMs,
      impose: (forMs) => (bucket.counter = pause(bucket.counter, limiter.nowMs + forMs)),
    },
    ...holdKeys(route).map((key) => ({
      name: `hold ${key}`,
      untilMs: () => limiter.holds.get(key)?.untilMs,
      impose: (forMs: number) => holdUntil(limiter, key, limiter.nowMs + forMs),
    })),
  ];
  if (credential !== undefined) {
    bars.push({
      name: `credential ${credential}`,
      untilMs: () => limiter.credentials.get(credential)?.untilMs,
      impose: (forMs) => pauseCredential(limiter, credential, forMs),
    });
  }
  return bars;
}

export function raisesBar(call: Call, outcome: Outcome): boolean {
  return outcome.type === "throttled" || discredits(call.route, outcome);
}
