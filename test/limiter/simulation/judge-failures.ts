// Own retries, rescue and the brake, worked out afresh from what each process has heard.

export const FAILURES = new Set(["refused", "reset", "timeout", "server_error"]);
const LONGEST_GAP_MS = 2_000;
const FORGOTTEN_MS = 60_000;

/** How many braked calls may have gone: at 250 ms, then after 500 ms, 1 s, and every 2 s. */
const brakedSendsIn = (ms) =>
  [250, 750].filter((atMs) => atMs <= ms).length + Math.floor((ms + 250) / LONGEST_GAP_MS);

export function judgeFailures({ scenario, clock, fault }) {
  const [routes, brakes, brakedSends, told] = [new Map(), new Map(), new Map(), new Set()];
  const nameOf = (process, key) => `p${process} ${key}`;
  const routeOf = ({ process, route }) =>
    routes.getOrInsertComputed(nameOf(process, route.key), () => ({ recent: [], open: 0 }));
  const brakeNamesOf = ({ process, job, route: { identity, family, key, major } }) =>
    [`job ${job}`, `${identity} ${family ?? key} ${major}`].map((name) => nameOf(process, name));
  const brakesOn = (call) =>
    call.route.repeatable === false
      ? brakeNamesOf(call).flatMap((name) =>
          brakes.get(name)?.failures >= 3 ? brakes.get(name) : [],
        )
      : [];
  const isKept = (call) => !!call.wasKept && !call.attempt && !!routeOf(call).outage;
  const maxWaitOf = ({ route }) => route.maxWaitMs ?? Infinity;
  let lastBrake = 0;

  function recover(route) {
    if (route.outage) route.recoveredAtMs = clock.nowMs;
    route.outage = undefined;
  }

  function recordOnRoute(call, failed) {
    const route = routeOf(call);
    route.recent = [...route.recent, failed && call.submission].slice(-10);
    const failures = route.recent.filter(Boolean);
    if (failures.length < 6) return recover(route);
    if (!route.outage && new Set(failures).size >= 3)
      route.outage = { sinceMs: clock.nowMs, dueAtMs: clock.nowMs, successes: 0, sends: 0 };
    if (!failed) Object.assign(route.outage ?? {}, { dueAtMs: clock.nowMs }).successes++;
  }

  function recordOnBrakes(call, failed) {
    for (const name of brakeNamesOf(call)) {
      if (!failed) brakes.delete(name);
      if (!failed || call.route.repeatable !== false) continue;
      const brake = brakes.getOrInsert(name, { id: ++lastBrake, failures: 0 });
      // Past a minute's silence, the limiter may or may not remember.
      brake.mayBeForgotten ||= brake.heardAtMs + FORGOTTEN_MS < clock.nowMs;
      brake.heardAtMs = clock.nowMs;
      if (++brake.failures === 3)
        Object.assign(brake, { sinceMs: clock.nowMs, dueAtMs: clock.nowMs + 250 });
      else if (brake.mayBeForgotten)
        brake.dueAtMs = Math.max(brake.dueAtMs ?? 0, clock.nowMs + 250);
    }
  }

  function judgeSequel({ call, sentAtMs, isRetried, mayBeLast, isLast }, kind) {
    const { outage, recoveredAtMs } = routeOf(call);
    const mayRepeat = !call.isAborted && (call.route.repeatable !== false || kind === "refused");
    const hasRetries = (call.failures = (call.failures ?? 0) + 1) <= scenario.retries;
    const isFailing = !!outage && maxWaitOf(call) > 0;
    const isRescued =
      scenario.retries > 0 &&
      !call.route.callback &&
      !isLast &&
      (isFailing || sentAtMs < recoveredAtMs);
    const isDue = mayRepeat && (hasRetries || isRescued);
    // One that left on an inferred token has one more attempt, when its bucket is full again.
    const mayBeEarly =
      mayRepeat && scenario.retries > 0 && !call.wasKept && call.bucket.model === "token_bucket";
    if (isRetried ? !isDue && !mayBeEarly : isDue && !mayBeLast)
      fault(`${call.ticket} was ${isRetried ? "sent again" : "given up"} against the rules`);
    if (hasRetries) call.backoffUntilMs = clock.nowMs + Math.min(125 * 2 ** call.failures, 2_000);
    else call.wasKept ||= isRetried;
    call.wasRescued ||= !hasRetries && isDue && isRetried;
    call.keptIn = outage;
  }

  function judgeBrakedSend(call) {
    const on = brakesOn(call);
    for (const brake of on) brake.dueAtMs = clock.nowMs + LONGEST_GAP_MS;
    if (on.length === 0 || on.some((brake) => brake.mayBeForgotten)) return;
    // A call that the store was being asked for is past the brake, as is one that rescue lets go.
    const graceMs = scenario.shared ? scenario.storeMs : -1;
    if (call.wasKept || on.some(({ sinceMs }) => clock.nowMs <= sinceMs + graceMs)) return;
    const name = on.map(({ id }) => id).join();
    const sends = (brakedSends.get(name) ?? 0) + 1;
    brakedSends.set(name, sends);
    const most = on.reduce((sum, { sinceMs }) => sum + brakedSendsIn(clock.nowMs + 1 - sinceMs), 0);
    if (sends > most) fault(`${call.ticket} went past the brake`);
  }

  return {
    submitted(call) {
      // One that comes back by the `retry` input is a new call to the limiter.
      call.submission = {};
      routeOf(call).open++;
    },
    left(call) {
      const route = routeOf(call);
      if (--route.open > 0) return;
      route.recent = [];
      recover(route);
    },
    noticed({ type, routeKey }, process) {
      const name = `${process.name} ${routeKey}`;
      if (type === "outage_began" ? told.has(name) : type === "outage_ended" && !told.delete(name))
        fault(`${type} came twice`);
      if (type === "outage_began") told.add(name);
    },
    stepped({ name: process }) {
      for (const [name, { outage }] of routes)
        if (name.startsWith(process) && !!outage !== told.has(name)) fault("a notice is wrong");
    },
    sent(attempt) {
      const { call } = attempt;
      const { outage, recoveredAtMs } = routeOf(call);
      judgeBrakedSend(call);
      if (!call.wasKept) return;
      // Its last attempt is the one that a recovery lets go. A limit may delay one that had its turn.
      attempt.mayBeLast =
        !outage || (scenario.shared && recoveredAtMs + scenario.storeMs >= clock.nowMs);
      attempt.isLast = !outage && scenario.hasNoLimits && call.route.repeatable !== false;
      if (!outage || (call.keptIn !== outage && !scenario.hasNoLimits)) return;
      const turns = 1 + outage.successes + (clock.nowMs + 1 - outage.sinceMs) / LONGEST_GAP_MS;
      if (++outage.sends > turns) fault(`${call.ticket} did not wait for its turn`);
      outage.dueAtMs = clock.nowMs + LONGEST_GAP_MS;
    },
    heard(attempt, { kind, status }) {
      const { call } = attempt;
      if (status === 429 || kind === "aborted") return;
      const failed = FAILURES.has(kind);
      recordOnRoute(call, failed);
      if (kind !== "refused") recordOnBrakes(call, failed);
      if (failed) judgeSequel(attempt, kind);
    },

    /** The latest that its backoff, rescue or a brake lets this call, or one ahead of it, go. */
    heldUntilMs(call) {
      const turnAtMs = isKept(call) ? routeOf(call).outage.dueAtMs : 0;
      return Math.max(
        call.backoffUntilMs ?? 0,
        turnAtMs,
        ...brakesOn(call).map((it) => it.dueAtMs),
      );
    },
    /** When `call` may be given up, for `leader`'s sake or its own. */
    overdueAtMs: (call, leader) =>
      leader.wasKept ? (routeOf(leader).outage?.sinceMs ?? Infinity) + maxWaitOf(call) : Infinity,
    isKept,
  };
}
