// A backlog meets one incident that strikes every call. What does it cost?
import { FAILURES } from "./judge-failures.ts";
import { randomBucket, randomRoute, randomSetting } from "./mixed-calls.ts";

const STYLE = { laneOdds: 0, otherCallerOdds: 0 };
const HOUR_MS = 3_600_000;
const LIMITS = { globalPerSecond: 50, invalidBudget: 9_000, maxPending: 100_000 };
const COSTS = {
  unauthorized: { mostInVain: 1, mostMs: 10_000 },
  blocked: { mostInVain: 0, mostMs: 10_000 },
  // Its calls sit through pauses of 5, 10, 20 and 40 s: their path's, and at worst the host's too.
  blocked_untimed: { mostInVain: 12, mostMs: 2 * 75_000 },
};

export const incidentScenario = (kinds) => (random) => {
  const { pick, between, times } = random;
  const kind = pick(kinds);
  const buckets = times(1, 3, (index) => {
    const bucket = randomBucket(random, `b${index}`);
    const stepMs = Math.min(bucket.stepMs, 250);
    return { ...bucket, family: bucket.name, stepMs, ignoresMajor: false };
  });
  const style = { ...STYLE, majors: pick([1, 5, 1_000]) };
  const oneRoute = random.chance(0.3) && randomRoute(random, buckets[0], style);
  // In a small backlog each call is the probe more often than it has retries.
  const size = kind === "refused" && random.chance(0.3) ? 6 : 150;
  const calls = times(size, size * 1.6, () => {
    const bucket = oneRoute ? buckets[0] : pick(buckets);
    const route = { ...randomRoute(random, bucket, style), repeatable: true, maxWaitMs: 60_000 };
    if (oneRoute) Object.assign(route, { key: oneRoute.key, path: oneRoute.path });
    return { bucket, route, process: 0, atMs: 0, job: 0 };
  });
  const fromMs = pick([0, between(0, 1_000)]);
  const untilMs = fromMs + (FAILURES.has(kind) ? between(1_000, 25_000) : HOUR_MS);
  return {
    ...randomSetting(random),
    lossOdds: 0,
    slowOdds: 0,
    retries: 3,
    processes: 1,
    limits: { ...LIMITS, globalPerSecond: pick([10, 50]) },
    calls,
    incidents: [{ kind, fromMs, untilMs, strikes: () => true }],
    judge: FAILURES.has(kind) ? judgeOutage : judgeRefusals,
  };
};

/** A request is in vain if its own route, or two others, had been refused before it left. */
function judgeRefusals({ scenario, attempts, fault }) {
  const { kind } = scenario.incidents[0];
  const { mostInVain, mostMs } = COSTS[kind];
  const subjectOf = ({ call: { route } }) => (kind === "unauthorized" ? route.key : route.path);
  const endsOf = (some) => some.map(({ endedAtMs }) => endedAtMs);
  return {
    finished() {
      // A slow success from before the incident rightly makes the limiter doubt it.
      const goodAtMs = Math.max(0, ...endsOf(attempts.filter((it) => it.answer.kind === "ok")));
      const refusals = attempts.filter((it) => it.answer.kind === kind && it.endedAtMs >= goodAtMs);
      const inVain = refusals.filter((attempt) => {
        const before = refusals.filter((it) => it.endedAtMs + scenario.storeMs < attempt.sentAtMs);
        const refused = new Set(before.map(subjectOf));
        return refused.size >= 2 || refused.has(subjectOf(attempt));
      });
      if (inVain.length > mostInVain) fault(`${inVain.length} requests were sent in vain`);
      const dueAtMs = Math.min(...endsOf(refusals)) + mostMs;
      const late = scenario.calls.filter(({ endedAtMs }) => endedAtMs > dueAtMs);
      if (late.length > 0) fault(`${late.length} calls were rejected late`);
    },
  };
}

/** A call is lost only if it spends its retries before its route is failing. */
function judgeOutage({ fault }) {
  const heardOn = new Map();
  return {
    heard: (attempt) => heardOn.getOrInsert(attempt.call.route.key, []).push(attempt),
    left({ ticket, route, ended, wasRescued }) {
      if (ended === "done") return;
      if (wasRescued) return fault(`${ticket} was kept, and then lost`);
      const last = heardOn.get(route.key)?.slice(-10) ?? [];
      const failed = last.filter(({ answer }) => FAILURES.has(answer.kind));
      if (failed.length >= 6 && new Set(failed.map(({ call }) => call)).size >= 3)
        fault(`${ticket} was lost on a failing route`);
    },
  };
}

/** An outage that outlasts `maxWaitMs`, over calls that wait in lanes too. */
export function longOutageScenario(random) {
  const scenario = incidentScenario(["refused"])(random);
  for (const { route } of scenario.calls) {
    route.maxWaitMs = random.pick([5_000, 20_000, 60_000]);
    if (random.chance(0.5)) route.lane = route.major;
  }
  Object.assign(scenario.incidents[0], { fromMs: 0, untilMs: HOUR_MS });
  return { ...scenario, judge: judgeLongOutage };
}

/** Every call is given up, none after more than its own retries and its share of the turns. */
function judgeLongOutage({ scenario: { calls, retries }, attempts, fault }) {
  return {
    finished() {
      if (calls.some(({ ended }) => ended === "done")) fault("a call outlasted the outage");
      const routes = new Set(calls.map(({ route }) => route.key)).size;
      const turns = attempts.length - calls.length * (1 + retries);
      if (turns > routes * 31) fault(`${turns} turns were taken in 60 s`);
    },
  };
}

/** One bucket, with a limit that its headers do not show: one call in each `gapMs`. */
export function hiddenLimitScenario(random) {
  const { pick, times } = random;
  const bucket = { name: "b0", family: "b0", model: "fixed_window", limit: 50, stepMs: 1_000 };
  const setting = randomSetting(random);
  const route = { ...randomRoute(random, bucket, { ...STYLE, majors: 1 }), sublimit: undefined };
  route.global = random.chance(0.8);
  const hasResources = random.chance(0.8);
  const calls = times(20, 60, (index) => ({
    bucket,
    route: { ...route, resource: hasResources ? `r${index}` : undefined, maxWaitMs: 60_000 },
    process: index % setting.processes,
    atMs: 0,
    job: 0,
  }));
  const limit = { scope: pick(["shared", "user"]), gapMs: pick([250, 500, 2_000, 5_000]) };
  return {
    ...setting,
    lossOdds: 0,
    slowOdds: 0,
    limits: LIMITS,
    calls,
    incidents: [
      { kind: "hidden_limit", fromMs: 0, untilMs: HOUR_MS, strikes: () => true, ...limit },
    ],
    judge: judgeHiddenLimit,
  };
}

/** No call is lost, and after each process's first batch a pause costs about one 429. */
function judgeHiddenLimit({ scenario: { calls, processes }, attempts, fault }) {
  return {
    finished() {
      const lost = calls.filter(({ ended }) => ended !== "done").length;
      if (lost > 0) fault(`${lost} calls were lost`);
      const refusals = attempts.filter(({ answer }) => answer.status === 429).length;
      if (refusals > 20 * processes + 1.25 * calls.length)
        fault(`${refusals} 429s for ${calls.length} calls`);
    },
  };
}
