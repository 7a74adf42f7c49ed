// What one schedule is made of: a network, Discord's buckets, the calls, and what goes wrong.

const LIMITED_MODELS = ["token_bucket", "fixed_window", "single"];

/** Made-up routes, with every feature that a route can have. */
export function mixedScenario(random) {
  const { pick, chance, times } = random;
  const setting = randomSetting(random);
  const buckets = times(1, 3, (index) => randomBucket(random, `b${index}`));
  const style = {
    majors: pick([3, 3, 12]),
    laneOdds: pick([0, 0.5, 0.9]),
    otherCallerOdds: pick([0, 0.3, 0.9]),
    callbackOdds: pick([0, 0, 0.3]),
  };
  const callbacks = { ...randomBucket(random, "callbacks", "no_headers"), family: undefined };
  const calls = times(1, 60, (index) => {
    if (chance(style.callbackOdds)) return { bucket: callbacks, route: callbackRoute(index) };
    const bucket = pick(buckets);
    return { bucket, route: randomRoute(random, bucket, style) };
  });
  for (const call of calls) {
    const { priority, maxWaitMs } = randomQueueing(random);
    call.route.priority = priority;
    call.route.maxWaitMs = maxWaitMs;
    call.process = random.whole(0, setting.processes - 1);
    call.resubmits = chance(0.1);
    if (chance(setting.abortOdds)) call.abortAfterMs = random.between(0.001, pick([10, 3_000]));
  }
  return { ...setting, calls: spreadOut(random, calls), incidents: randomIncidents(random, calls) };
}

/** Failures of every kind, and no limit to blur when own retries, rescue and the brake let a call go. */
export function failuresScenario(random) {
  const { pick, between, times } = random;
  const scenario = mixedScenario(random);
  const bucket = randomBucket(random, "b0", "no_headers");
  for (const call of scenario.calls) {
    call.bucket = { ...bucket, family: bucket.name };
    Object.assign(call.route, { model: "global_only", family: undefined });
  }
  const incidents = times(1, 3, () => {
    const { route, atMs } = pick(scenario.calls);
    const strikes = pick([everything, sameRoute, (a, b) => a.major === b.major]);
    return {
      kind: pick(["refused", "server_error", "server_error", "timeout"]),
      strikes: (other) => strikes(route, other),
      fromMs: pick([0, atMs]),
      untilMs: atMs + between(0, pick([3_000, 20_000, 200_000])),
    };
  });
  const limits = { globalPerSecond: Infinity, invalidBudget: 9_000, maxPending: 100_000 };
  return { ...scenario, incidents, limits, shared: false, hasNoLimits: true };
}

export function randomSetting({ pick, chance, between }) {
  const jitter = pick([0, 0.1, 0.33, 1]);
  const shared = chance(0.25);
  return {
    legMs: pick([0.2, 2.5, 40, 200]),
    jitter,
    // The credit for time on the network is only certain while no trip takes half as long as another.
    timesTrips: jitter <= 0.33 && chance(0.7),
    lossOdds: pick([0, 0, 0.1, 0.3]),
    slowOdds: pick([0, 0, 0, 0.2]),
    abortOdds: pick([0, 0, 0.2]),
    rehashAtMs: chance(0.3) ? between(0, 4_000) : Infinity,
    retries: pick([0, 3, 3, 3]),
    limits: {
      globalPerSecond: pick([0.5, 3, 3, 10, 10, 50, 50, Infinity]),
      invalidBudget: chance(0.05) ? 5 : 9_000,
      maxPending: chance(0.05) ? 8 : 100_000,
    },
    shared,
    processes: shared ? pick([1, 2, 3]) : 1,
    storeMs: pick([0.1, 1, 10]),
  };
}

export function randomBucket(
  { pick, chance },
  name,
  model = pick([...LIMITED_MODELS, "global_only", "no_headers"]),
) {
  // The index may be wrong about a model, short of calling a limited route unlimited.
  const indexed =
    chance(0.5) && model !== "no_headers"
      ? model
      : pick(["unknown", "token_bucket", "fixed_window"]);
  const isLimited = LIMITED_MODELS.includes(model);
  return {
    name,
    model,
    indexed,
    family: chance(0.85) ? name : pick([undefined, "wrong"]),
    limit: model === "single" ? 1 : model === "global_only" ? 1000 : pick([2, 3, 5, 10, 30]),
    stepMs: model === "global_only" ? 1 : pick([50, 250, 1_000, 4_000]),
    /** All majors draw on one counter, as a guild's channels do for new threads. */
    ignoresMajor: isLimited && chance(0.1),
    /** This resource has no limit, as the bot's own member has none. */
    roomyResource: isLimited && indexed !== "unknown" && chance(0.1) ? "r1" : undefined,
  };
}

export function randomQueueing({ pick }) {
  return {
    priority: pick([0, 0, 0, 1]),
    maxWaitMs: pick([undefined, undefined, 60_000, 60_000, 8_000, 1_500, 0]),
  };
}

const BOT = { identity: "bot", credential: "bot" };
const OTHER_CALLERS = [
  { identity: "second bot", credential: "second bot" },
  { identity: "user", credential: "user", bearer: true },
  { identity: "anonymous", credential: "hook 1", webhook: true },
  { identity: "anonymous", credential: "hook 2", webhook: true },
];

export function randomRoute({ pick, chance, whole, times }, bucket, style) {
  const path = `/${bucket.name}/${whole(1, 2)}`;
  const major = String(whole(1, style.majors));
  const caller = chance(style.otherCallerOdds) ? pick(OTHER_CALLERS) : BOT;
  const moreLane = () => ({
    name: pick(["x", "y", major]),
    shared: chance(0.6),
    holds: pick([undefined, undefined, "briefly", "unless_paused"]),
  });
  return {
    key: `${pick(["PUT", "PUT", "PUT", "GET"])} ${path}`,
    path,
    family: bucket.family,
    model: bucket.indexed,
    major,
    global: bucket.name !== "b2",
    identity: caller.identity,
    credential: caller.credential,
    bearer: caller.bearer,
    webhook: caller.webhook,
    resource: pick([undefined, "r1", "r2", "r3"]),
    sublimit: chance(0.1) ? "rename" : undefined,
    repeatable: chance(0.7),
    lane: chance(style.laneOdds) ? pick([major, major, "x"]) : undefined,
    moreLanes: chance(style.laneOdds / 2) ? distinct(times(1, 2, moreLane)) : undefined,
    priority: 0,
    maxWaitMs: undefined,
  };
}

const distinct = (lanes) => lanes.filter(({ name }, at) => !at || name !== lanes[0].name);

function callbackRoute(index) {
  const major = `interaction ${index}`;
  const path = "/callback";
  return { key: `POST ${path}`, path, major, global: false, identity: "none", callback: true };
}

/** Gives calls their instants. Those made at one instant are one job. */
export function spreadOut({ pick, between }, calls, gapOdds = pick([0.03, 0.4, 0.4])) {
  let [atMs, job] = [0, 0];
  for (const call of calls) {
    if (between(0, 1) < gapOdds) {
      atMs += between(0, pick([10, 10, 300, 300, 2_000, 2_000, 2_000, 70_000]));
      job++;
    }
    call.atMs = atMs;
    call.job = job;
  }
  return calls;
}

const sameRoute = (a, b) => a.key === b.key;
const sameCredential = (a, b) => a.credential !== undefined && a.credential === b.credential;
const sameCounter = (a, b) => sameRoute(a, b) && a.major === b.major && a.identity === b.identity;
const everything = () => true;

/** Each kind of incident, and the calls that it can strike, given one that it does. */
export const INCIDENTS = {
  refused: [everything],
  server_error: [everything, sameRoute, (a, b) => a === b],
  timeout: [everything, sameRoute],
  blocked: [everything, (a, b) => a.path === b.path],
  blocked_untimed: [everything, (a, b) => a.path === b.path],
  unauthorized: [sameCredential, (a, b) => sameCredential(a, b) && sameRoute(a, b)],
  forbidden: [sameRoute],
  unknown_webhook: [sameCredential],
  global_limit: [(a, b) => a.identity === b.identity],
  hidden_limit: [
    sameCounter,
    (a, b) => sameCounter(a, b) && a.resource === b.resource,
    (a, b) => sameCounter(a, b) && b.sublimit !== undefined,
  ],
};

export function randomIncidents({ pick, between, times }, calls) {
  return times(0, pick([0, 1, 2, 5]), () => {
    const { route, atMs } = pick(calls);
    const kind = pick([...Object.keys(INCIDENTS), "hidden_limit"]);
    const strikes = pick(INCIDENTS[kind]);
    const fromMs = atMs + pick([0, between(0, 2_000)]);
    return {
      kind,
      strikes: (other) => strikes(route, other),
      fromMs,
      untilMs: fromMs + between(0, pick([300, 3_000, 20_000, 100_000])),
      // For a hidden limit: its scope, and the gap that it demands between calls.
      scope: pick(["shared", "user"]),
      gapMs: pick([500, 5_000, Infinity]),
    };
  });
}
