import { createLimiter, inspect, readOutcome, step } from "routecord/limiter";
import type { Input, LimitedRoute, Model } from "routecord/limiter";

/**
 * One random schedule on a virtual clock: a limiter against a strict model of Discord, over a
 * network that delays, reorders and loses. Everything follows from the seed.
 */
export function simulate(seed: number, trace?: (line: string) => void): string[] {
  const random = generator(seed);
  const between = (low, high) => low + random() * (high - low);
  const whole = (low, high) => Math.floor(between(low, high + 1));
  const pick = (items) => items[whole(0, items.length - 1)];
  const chance = (odds) => random() < odds;

  const legMs = pick([0.2, 2.5, 40, 200]);
  const jitter = pick([0, 0.1, 0.33, 1]);
  const leg = () => legMs * (1 + between(-jitter, jitter));
  // The credit for time on the network is only certain while no trip takes half as long as another.
  const timed = jitter <= 0.33 && chance(0.7);
  const lossRate = pick([0, 0, 0.1, 0.3]);
  const abortRate = pick([0, 0, 0.2]);
  const globalPerSecond = pick([3, 10, 50]);
  const rehashAtMs = chance(0.3) ? between(0, 4_000) : Infinity;

  const buckets = Array.from({ length: whole(1, 3) }, (_, index) => {
    const model = pick(["token_bucket", "fixed_window", "single", "global_only", "no_headers"]);
    const limit = model === "single" ? 1 : model === "global_only" ? 1000 : pick([2, 3, 5, 10, 30]);
    const stepMs = model === "global_only" ? 1 : pick([50, 250, 1_000, 4_000]);
    // The index may be wrong about a model, short of calling a limited route unlimited.
    const indexed: Model =
      chance(0.5) && model !== "no_headers"
        ? model
        : pick(["unknown", "token_bucket", "fixed_window"]);
    const name = `b${index}`;
    // Nor can a 429 be ruled out when the index misses that two routes share a counter.
    const family = chance(0.85) ? name : pick([undefined, "wrong"]);
    return {
      name,
      hash: name,
      family,
      model,
      limit,
      stepMs,
      indexed,
      counters: new Map(),
      keysHeard: new Set(),
    };
  });

  const faults: string[] = [];
  const limiter = createLimiter({ globalPerSecond });
  const events: { atMs: number; run: () => void }[] = [];
  let nowMs = 0;
  let wakeAtMs: number | undefined;
  const at = (atMs, run) => {
    let index = events.length;
    while (index > 0 && events[index - 1].atMs <= atMs) index--;
    events.splice(index, 0, { atMs, run });
  };

  const arrivals = new Map<string, number[]>();
  const applied = new Map<string, number>();
  /** Counters whose first probe was lost, so that nobody could know what is left in them. */
  const blind = new Set<string>();
  const heard = new Set<string>();

  function arrive(call) {
    const { route, bucket } = call;
    if (route.global) {
      const recent = (arrivals.get(route.identity) ?? []).filter(
        (atMs) => atMs > nowMs - 1_000 + 1e-2,
      );
      arrivals.set(route.identity, [...recent, nowMs]);
      if (recent.length >= globalPerSecond)
        faults.push(`global limit passed by ${call.ticket} at ${nowMs}`);
    }
    const { status, headers } = count(bucket, call.counter, nowMs);
    // A new hash on a route's first answer cannot be told from a family that the index got wrong.
    if (nowMs > rehashAtMs && bucket.keysHeard.size === 2) bucket.hash = `${bucket.name}'`;
    if (headers["x-ratelimit-limit"]) headers["x-ratelimit-bucket"] = bucket.hash;
    trace?.(
      `${nowMs.toFixed(1)} arrives ${call.ticket} ${call.counter} ${status} ${JSON.stringify(Object.values(headers))}`,
    );
    if (status === 429 && bucket.family === bucket.name && !blind.has(call.counter))
      faults.push(`429 for ${call.ticket} at ${nowMs}`);
    // An aborted call may still be on its way when the next one leaves; its caller gave up on order.
    if (status === 200 && route.lane && !call.ended) {
      const lane = route.identity + route.lane;
      if ((applied.get(lane) ?? 0) > call.ticket) faults.push(`${call.ticket} was overtaken`);
      applied.set(lane, call.ticket);
    }
    return readOutcome(status, headers);
  }

  function end(call, how) {
    if (call.ended) faults.push(`${call.ticket} ended twice: ${call.ended}, ${how}`);
    call.ended = how;
  }

  function send(call) {
    if (call.ended || call.out) faults.push(`${call.ticket} was sent while ${call.ended ?? "out"}`);
    call.out = true;
    const { ticket } = call;
    const sentAtMs = nowMs;
    const lost = chance(lossRate);
    at(nowMs + leg(), () => {
      const outcome = lost && chance(0.5) ? undefined : arrive(call);
      at(nowMs + leg(), () => {
        if (call.ended) return;
        call.out = false;
        if (lost && !heard.has(call.counter)) blind.add(call.counter);
        if (!lost) heard.add(call.counter);
        if (!lost) call.bucket.keysHeard.add(call.route.key);
        const again = lost ? chance(0.5) : outcome.type === "throttled";
        const retryInMs = !again ? undefined : lost ? between(0, 500) : 0;
        if (!again) end(call, "answered");
        const roundTripMs = timed ? nowMs - sentAtMs : undefined;
        feed(
          lost
            ? { type: "abandoned", ticket, retryInMs }
            : { type: "settled", ticket, outcome, roundTripMs, retryInMs },
        );
      });
    });
  }

  function feed(input: Input) {
    const outputs = step(limiter, nowMs, input);
    trace?.(
      `${nowMs.toFixed(1)} ${input.type} ${"ticket" in input ? input.ticket : ""} -> ${JSON.stringify(outputs)}`,
    );
    wakeAtMs = undefined;
    for (const output of outputs) {
      if (output.type === "send") send(calls[output.ticket - 1]);
      // Wakes come early and late.
      if (output.type === "wake") wakeAtMs = nowMs + output.inMs * pick([1, 1, 1, 0.5, 1.2]) + 0.01;
      if (output.type !== "refuse") continue;
      const call = calls[output.ticket - 1];
      end(call, output.why);
      if (!(output.retryAfterMs > call.route.maxWaitMs))
        faults.push(`${call.ticket} refused: ${output.why}`);
    }
  }

  let submitAtMs = 0;
  const calls = Array.from({ length: whole(1, 60) }, (_, index) => {
    const bucket = pick(buckets);
    const major = pick(["1", "1", "2", "3"]);
    const route: LimitedRoute = {
      key: `${bucket.name}/${whole(1, 2)}`,
      family: bucket.family,
      model: bucket.indexed,
      major,
      global: bucket.name !== "b2",
      identity: pick(["a", "a", "a", "b"]),
      lane: pick([undefined, undefined, major, "any"]),
      priority: pick([0, 0, 0, 1]),
      maxWaitMs: pick([undefined, undefined, undefined, 60_000, 1_500, 0]),
    };
    const counter = `${bucket.name} ${route.identity} ${major}`;
    const call = { ticket: index + 1, route, bucket, counter, out: false, ended: undefined };
    submitAtMs += pick([0, 0, 0, 0, 10, 300, 2_000]) * random() + 1e-6;
    at(submitAtMs, () => feed({ type: "submit", ticket: call.ticket, route }));
    if (chance(abortRate)) {
      at(submitAtMs + between(0.001, 1_000), () => {
        if (call.ended) return;
        if (call.out && !heard.has(counter)) blind.add(counter);
        end(call, "aborted");
        feed({ type: "abandoned", ticket: call.ticket });
      });
    }
    return call;
  });

  for (let steps = 0; events.length || wakeAtMs !== undefined; steps++) {
    if (steps > 100_000) return [...faults, "the schedule does not end"];
    const wakes = wakeAtMs !== undefined && wakeAtMs < (events.at(-1)?.atMs ?? Infinity);
    const event = wakes ? { atMs: wakeAtMs, run: () => feed({ type: "tick" }) } : events.pop();
    // The limiter forgets a counter that has long been full, and starts again with a probe.
    for (const bucket of buckets) {
      for (const [counter, { fullAtMs }] of bucket.counters)
        if (fullAtMs + 30_000 < event.atMs) heard.delete(counter);
    }
    nowMs = event.atMs;
    event.run();
  }

  for (const call of calls) if (!call.ended) faults.push(`${call.ticket} was stranded`);
  step(limiter, nowMs + 86_400_000, { type: "tick" });
  const left = inspect(limiter, nowMs + 86_400_000);
  if (left.waiting || left.inFlight || left.buckets.length)
    faults.push(`state was left: ${JSON.stringify(left)}`);
  return faults;
}

/** Discord's side of one counter. */
function count(bucket, key, nowMs) {
  const { model, limit, stepMs } = bucket;
  if (model === "no_headers") return { status: 200, headers: {} };
  const counter = bucket.counters.get(key) ?? { fullAtMs: 0, used: 0 };
  bucket.counters.set(key, counter);
  let waitMs: number;
  if (model === "fixed_window") {
    if (nowMs >= counter.fullAtMs - 1e-2)
      Object.assign(counter, { fullAtMs: nowMs + stepMs, used: 0 });
    waitMs = counter.used < limit ? 0 : counter.fullAtMs - nowMs;
    if (!waitMs) counter.used++;
  } else {
    const nextFullAtMs = Math.max(counter.fullAtMs, nowMs) + stepMs;
    waitMs = nextFullAtMs - nowMs - limit * stepMs;
    if (waitMs <= 1e-2) counter.fullAtMs = nextFullAtMs;
    counter.used = Math.ceil((counter.fullAtMs - nowMs) / stepMs - 1e-6);
  }
  const seconds = (ms) => (Math.ceil(ms - 1e-6) / 1_000).toFixed(3);
  const headers = {
    "x-ratelimit-limit": String(limit),
    "x-ratelimit-remaining": String(Math.max(0, limit - counter.used)),
    "x-ratelimit-reset-after": seconds(counter.fullAtMs - nowMs),
  };
  if (waitMs <= 1e-2) return { status: 200, headers };
  return {
    status: 429,
    headers: { ...headers, "retry-after": seconds(waitMs), "x-ratelimit-scope": "user" },
  };
}

function generator(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}
