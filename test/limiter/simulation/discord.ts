// A strict model of Discord. It shares no code with the limiter.

/** Instants that are this close are the same, as sums of them are rounded. */
const SAME_MS = 1e-2;
const seconds = (ms) => (Math.ceil(ms - 1e-6) / 1_000).toFixed(3);

export const slotsOf = (perSecond) => Math.max(1, Math.floor(perSecond));
export const slotMsOf = (perSecond) => 1_000 / Math.min(1, perSecond);

export function counterOf({ bucket, route }) {
  return `${bucket.name} ${route.identity} ${bucket.ignoresMajor ? "" : route.major}`;
}

/**
 * An answer's `kind` says what happened, so that the judges need not read it as the limiter does.
 * `counted`: it drew on its bucket. `applied`: the write was made.
 */
export function createDiscord({ scenario, clock, random, fault }) {
  const counters = new Map();
  const arrivals = new Map();
  const hashes = new Map();
  const hiddenUntilMs = new Map();

  function incidentOn({ route }, ...kinds) {
    const { nowMs } = clock;
    return scenario.incidents.find(
      ({ kind, fromMs, untilMs, strikes }) =>
        fromMs <= nowMs && nowMs < untilMs && kinds.includes(kind) && strikes(route),
    );
  }

  function countGlobally({ route, ticket }) {
    const { globalPerSecond } = scenario.limits;
    const sinceMs = clock.nowMs - slotMsOf(globalPerSecond) + SAME_MS;
    const recent = (arrivals.get(route.identity) ?? []).filter((atMs) => atMs > sinceMs);
    if (recent.length >= slotsOf(globalPerSecond)) fault(`${ticket} passed the global limit`);
    arrivals.set(route.identity, [...recent, clock.nowMs]);
  }

  /** What is refused before any bucket is asked. */
  function refuse(call) {
    const block = incidentOn(call, "blocked", "blocked_untimed");
    const incident = block ?? incidentOn(call, "unauthorized", "unknown_webhook", "global_limit");
    if (!incident) return undefined;
    const { kind, untilMs } = incident;
    const waitMs = Math.ceil(untilMs - clock.nowMs);
    const headers = { "retry-after": seconds(waitMs) };
    if (kind === "blocked") return { kind, status: 429, headers, waitMs };
    if (kind === "blocked_untimed") return { kind, status: 429, headers: {} };
    if (kind === "unauthorized") return { kind, status: 401, headers: {} };
    if (kind === "unknown_webhook")
      return { kind, status: 404, headers: {}, body: { code: 10015 } };
    return { kind, status: 429, headers: { ...headers, "x-ratelimit-scope": "global" }, waitMs };
  }

  function askBucket(call) {
    const { bucket, route } = call;
    if (bucket.model === "no_headers") return { kind: "ok", status: 200, headers: {} };
    if (bucket.roomyResource && route.resource === bucket.roomyResource)
      return { kind: "ok", status: 200, headers: headersOf("roomy", 1000, 999, 1) };
    const key = counterOf(call);
    if (!counters.has(key)) counters.set(key, { fullAtMs: 0, used: 0 });
    const counter = counters.get(key);
    const waitMs = draw(bucket, counter, clock.nowMs);
    const remaining = Math.max(0, bucket.limit - counter.used);
    const resetMs = counter.fullAtMs - clock.nowMs;
    const hash = hashes.get(bucket) ?? bucket.name;
    const headers = headersOf(hash, bucket.limit, remaining, resetMs);
    const answer = { kind: "ok", status: 200, headers, remaining, resetMs, counted: true };
    if (waitMs <= SAME_MS) return answer;
    return { ...throttle(answer, "bucket_limit", "user", waitMs), counted: false };
  }

  function askHiddenLimit(call, answer) {
    const incident = incidentOn(call, "hidden_limit");
    if (!incident) return answer;
    const { gapMs, untilMs, scope } = incident;
    const openAtMs = hiddenUntilMs.get(incident) ?? (gapMs < Infinity ? 0 : untilMs);
    if (clock.nowMs < openAtMs)
      return throttle(answer, "hidden_limit", scope, openAtMs - clock.nowMs);
    hiddenUntilMs.set(incident, Math.min(untilMs, clock.nowMs + gapMs));
    return answer;
  }

  return {
    refusesConnection: (call) => !!incidentOn(call, "refused"),
    rehash: (bucket) => hashes.set(bucket, `${bucket.name}'`),

    receive(call) {
      if (call.route.global) countGlobally(call);
      const failure = incidentOn(call, "server_error", "timeout");
      const failed = failure && {
        kind: failure.kind,
        status: failure.kind === "server_error" ? 503 : undefined,
        headers: {},
      };
      // A server can fail before it does the work, or after.
      if (failed && random.chance(0.5)) return failed;
      let answer = refuse(call) ?? askBucket(call);
      if (answer.kind === "ok") answer = askHiddenLimit(call, answer);
      if (answer.kind === "ok" && incidentOn(call, "forbidden"))
        answer = { ...answer, kind: "forbidden", status: 403 };
      const applied = answer.kind === "ok";
      return failed ? { ...failed, counted: answer.counted, applied } : { ...answer, applied };
    },
  };
}

function headersOf(hash, limit, remaining, resetMs) {
  return {
    "x-ratelimit-bucket": hash,
    "x-ratelimit-limit": String(limit),
    "x-ratelimit-remaining": String(remaining),
    "x-ratelimit-reset-after": seconds(resetMs),
  };
}

function throttle(answer, kind, scope, waitMs) {
  const headers = { ...answer.headers, "retry-after": seconds(waitMs), "x-ratelimit-scope": scope };
  return { ...answer, kind, status: 429, headers, scope, waitMs: Math.ceil(waitMs) };
}

/** Takes one call from a counter, or returns how long until it has room. */
function draw({ model, limit, stepMs }, counter, nowMs) {
  if (model === "fixed_window") {
    if (nowMs >= counter.fullAtMs - SAME_MS)
      Object.assign(counter, { fullAtMs: nowMs + stepMs, used: 0 });
    if (counter.used >= limit) return counter.fullAtMs - nowMs;
    counter.used++;
    return 0;
  }
  const nextFullAtMs = Math.max(counter.fullAtMs, nowMs) + stepMs;
  const waitMs = nextFullAtMs - nowMs - limit * stepMs;
  if (waitMs <= SAME_MS) counter.fullAtMs = nextFullAtMs;
  counter.used = Math.ceil((counter.fullAtMs - nowMs) / stepMs - 1e-6);
  return waitMs;
}
