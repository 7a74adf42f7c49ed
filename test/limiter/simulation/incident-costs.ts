// A backlog meets one incident that strikes every call. What does it cost?
import { FAILURES } from "./judge-waits.ts";
import { randomBucket, randomRoute, randomSetting } from "./mixed-calls.ts";

const STYLE = { laneOdds: 0, otherCallerOdds: 0 };
const HOUR_MS = 3_600_000;
const COSTS = {
  unauthorized: { mostInVain: 1, mostMs: 10_000 },
  blocked: { mostInVain: 0, mostMs: 10_000 },
  // It is tried on two paths after 5, 10, 20 and 40 s, and only then are its calls rejected.
  blocked_untimed: { mostInVain: 12, mostMs: 120_000 },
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
  const calls = times(150, 250, () => {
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
    limits: { globalPerSecond: pick([10, 50]), invalidBudget: 9_000, maxPending: 100_000 },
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

/** Once several calls have failed in a row, one probe is out at a time, and no call is lost. */
function judgeOutage({ scenario, attempts, clock, fault }) {
  const several = 6;
  const failed = new Set();
  let knownAtMs = Infinity;
  return {
    heard({ call }, { kind }, { open }) {
      if (!FAILURES.has(kind)) {
        failed.clear();
        knownAtMs = Infinity;
      } else if (failed.add(call).size >= several && open.size >= several) {
        knownAtMs = Math.min(knownAtMs, clock.nowMs + scenario.storeMs);
      }
    },
    sent() {
      const probes = attempts.filter(({ sentAtMs, answer }) => sentAtMs > knownAtMs && !answer);
      if (probes.length > 1) fault(`${probes.length} probes are out at once`);
    },
    finished() {
      const struck = new Set(
        attempts.filter((it) => FAILURES.has(it.answer.kind)).map((it) => it.call),
      );
      // A call that fails among fewer others is a lone call, and has only its own retries.
      const lost = scenario.calls.filter(({ ended }) => ended !== "done");
      if (lost.length > 0 && struck.size >= several) fault(`${lost.length} calls were lost`);
    },
  };
}
