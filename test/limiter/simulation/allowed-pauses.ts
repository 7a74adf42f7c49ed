// The most that the manual lets the limiter pause, worked out from the answers that it was given.
import { counterOf } from "./discord.ts";
import { FAILURES } from "./judge-failures.ts";

const CREDENTIAL_MS = 30_000;
const UNTIMED_BLOCK_MS = 5_000;
/** How long a request with no answer may be on its way, and a bucket may distrust its headers. */
const TRANSIT_MS = 500;
const LONGEST_DISTRUST_MS = 60_000;

/** The names of all that one answer can be evidence about. */
function scopesOf(call) {
  const { key, path, identity, credential, major, resource, sublimit, callback } = call.route;
  return {
    host: "host",
    path: callback ? `call ${call.ticket}` : `path ${path}`,
    callbacks: callback ? "callbacks" : undefined,
    identity: `identity ${identity}`,
    bucket: `bucket ${counterOf(call)}`,
    resource: `resource ${key} ${identity} ${major} ${sublimit ?? resource}`,
    token: `token ${credential}`,
    tokenOnRoute: `token ${credential} ${key}`,
  };
}

/** Answers add up within a process, and across all of them. */
const streaksOf = (call, scope) => [`${call.process} ${scope}`, `all ${scope}`];

export function createAllowedPauses({ scenario, clock }) {
  const untilMs = new Map();
  /** For each process and scope: what has been answered badly since the last success, and since when. */
  const streaks = new Map();
  const counters = new Map();
  /** For a token, or a token on a route: its first success since its last 401. */
  const provenAtMs = new Map();
  let blocks = 0;

  const scopes = (call) => (call.scopes ??= scopesOf(call));
  const endOf = (scope) => untilMs.get(scope) ?? 0;
  const allow = (scope, forMs) => untilMs.set(scope, Math.max(endOf(scope), clock.nowMs + forMs));

  /** How many different subjects have now been answered badly in a row. */
  function agree(call, scope, subject) {
    const sizes = streaksOf(call, scope).map((key) => {
      if (!streaks.has(key)) streaks.set(key, new Set());
      return streaks.get(key).add(subject).size;
    });
    return Math.max(...sizes);
  }

  function counterFor(call) {
    const key = scopes(call).bucket;
    const fresh = { leastLeft: call.bucket.limit, unanswered: 0, resetAtMs: 0, distrustMs: 0 };
    if (!counters.has(key)) counters.set(key, fresh);
    return counters.get(key);
  }

  function countUnanswered(call, byMs) {
    const counter = counterFor(call);
    counter.unanswered++;
    counter.resetAtMs = Math.max(counter.resetAtMs, byMs + TRANSIT_MS);
  }

  function pauseBucket(call, waitMs) {
    allow(scopes(call).bucket, waitMs);
    counterFor(call).distrustMs = endOf(scopes(call).bucket) + LONGEST_DISTRUST_MS;
  }

  function onBlock({ call }, { waitMs = UNTIMED_BLOCK_MS * 2 ** blocks }) {
    blocks++;
    const { path, host, callbacks } = scopes(call);
    allow(path, waitMs);
    if (agree(call, callbacks ?? host, path) >= (callbacks ? 3 : 2))
      allow(callbacks ?? host, waitMs);
  }

  function onUnauthorized(attempt) {
    const { call } = attempt;
    const { token, tokenOnRoute } = scopes(call);
    const { webhook, bearer, key } = call.route;
    for (const scope of [token, tokenOnRoute]) provenAtMs.delete(scope);
    if (webhook || (!bearer && agree(call, token, key) >= 2)) allow(token, CREDENTIAL_MS);
    // Another process may have told this one of the first 401.
    if (agree(call, tokenOnRoute, attempt) >= 2 || (scenario.shared && endOf(tokenOnRoute)))
      allow(tokenOnRoute, CREDENTIAL_MS);
  }

  function onHiddenLimit({ call }, { waitMs, scope, remaining, resetMs }) {
    const { bucket, resource } = scopes(call);
    const { route } = call;
    const looksEmpty = scope === "user" && !remaining;
    allow(resource, waitMs);
    call.wasRefused = true;
    if (route.sublimit) return looksEmpty && allow(bucket, Math.min(waitMs, resetMs ?? waitMs));
    const isDistrusted = counterFor(call).distrustMs > clock.nowMs;
    if (looksEmpty || !route.resource || agree(call, bucket, resource) >= 2 || isDistrusted)
      pauseBucket(call, waitMs);
  }

  function onSuccess({ call }) {
    const { token, tokenOnRoute } = scopes(call);
    for (const scope of call.route.webhook ? [] : [token, tokenOnRoute])
      if (!provenAtMs.has(scope)) provenAtMs.set(scope, clock.nowMs);
    for (const scope of Object.values(scopes(call)))
      for (const key of streaksOf(call, scope)) streaks.delete(key);
  }

  const rules = {
    ok: onSuccess,
    blocked: onBlock,
    blocked_untimed: onBlock,
    unauthorized: onUnauthorized,
    unknown_webhook: ({ call }) => call.route.webhook && allow(scopes(call).token, CREDENTIAL_MS),
    global_limit: ({ call }, { waitMs }) => allow(scopes(call).identity, waitMs),
    bucket_limit({ call }, { waitMs }) {
      pauseBucket(call, waitMs);
      // Any 429 on a rename may be its hidden limit's.
      if (call.route.sublimit) allow(scopes(call).resource, waitMs);
    },
    hidden_limit: onHiddenLimit,
  };

  const listeners = {
    sent({ call, slowMs }) {
      // A store counts a call whose answer is long in coming as lost.
      if (scenario.shared && slowMs) countUnanswered(call, clock.nowMs + slowMs);
    },
    arrived({ call }, { kind }) {
      if (scenario.shared && kind === "timeout") countUnanswered(call, clock.nowMs + 15_000);
    },
    heard(attempt, answer) {
      const { call } = attempt;
      const { kind, remaining, resetMs } = answer;
      const counter = counterFor(call);
      if (resetMs !== undefined) {
        counter.leastLeft = Math.min(counter.leastLeft, remaining);
        counter.resetAtMs = Math.max(counter.resetAtMs, clock.nowMs + resetMs);
      }
      // A failure spends no token.
      if (kind !== "ok" && !FAILURES.has(kind) && kind !== "aborted")
        countUnanswered(call, clock.nowMs);
      if (call.wasRefused && counter.distrustMs > attempt.sentAtMs) pauseBucket(call, 0);
      rules[kind]?.(attempt, answer);
    },
  };

  return {
    listeners,

    /** Until when this call's credential may be taken for dead. */
    deadUntilMs(call) {
      const { token, tokenOnRoute } = scopes(call);
      const isProven = (scope) => provenAtMs.get(scope) + 2 * scenario.storeMs < clock.nowMs;
      return Math.max(
        ...[token, tokenOnRoute].map((scope) => (isProven(scope) ? 0 : endOf(scope))),
      );
    },

    mayBeParked: (call) => endOf(scopes(call).resource) > clock.nowMs,

    blockedUntilMs: (call) => Math.max(endOf("host"), endOf(scopes(call).callbacks)),

    /** Until when rate limits may hold this call back, the global limit's slots apart. */
    pausedUntilMs(call) {
      const { host, path, callbacks, identity, bucket, resource } = scopes(call);
      const { leastLeft, unanswered, resetAtMs } = counterFor(call);
      const emptyUntilMs = leastLeft > unanswered ? 0 : resetAtMs + unanswered * call.bucket.stepMs;
      return Math.max(
        emptyUntilMs,
        ...[host, path, callbacks, identity, bucket, resource].map(endOf),
      );
    },
  };
}
