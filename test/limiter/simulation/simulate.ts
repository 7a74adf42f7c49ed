import { step } from "routecord/limiter";
import { createClock } from "./clock.ts";
import { createDiscord } from "./discord.ts";
import { judge429s } from "./judge-429s.ts";
import { judgeFailures } from "./judge-failures.ts";
import { judgeLanes, lanesOf } from "./judge-lanes.ts";
import { judgeWaits } from "./judge-waits.ts";
import { createProcess } from "./process.ts";
import { createRandom } from "./random.ts";
import { createStore } from "./store.ts";

const MOST_EVENTS = 200_000;
const DAY_MS = 86_400_000;

/**
 * Runs one schedule on a virtual clock. Everything follows from the seed. The judges see only what
 * Discord and the callers see, and a scenario may bring a `judge` of its own.
 */
export function simulate(makeScenario, seed: number, log?: (line: string) => void) {
  const random = createRandom(seed);
  const scenario = makeScenario(random);
  const clock = createClock();
  const [faults, excuses, attempts, processes] = [[], [], [], []];
  const stamp = (line) => `${clock.nowMs.toFixed(1)} ${line}`;
  const trace = log && ((line) => log(stamp(line)));
  const fault = (line) => (faults.push(stamp(line)), trace?.(`FAULT: ${line}`));
  const excuse = (reason) => excuses.push(reason);
  const world = { scenario, random, clock, attempts, processes, trace, fault, excuse };
  world.discord = createDiscord(world);
  world.store = scenario.shared ? createStore(world) : undefined;
  world.failures = judgeFailures(world);
  world.waits = judgeWaits(world);
  world.judges = [
    { sent: (attempt) => attempts.push(attempt) },
    world.failures,
    world.waits,
    ...[judge429s, judgeLanes, scenario.judge].flatMap((make) => make?.(world) ?? []),
  ];
  while (processes.length < scenario.processes)
    processes.push(createProcess(world, `p${processes.length}`));

  log?.(JSON.stringify({ ...scenario, calls: undefined }));
  for (const [index, call] of scenario.calls.entries()) {
    Object.assign(call, { ticket: index + 1, lanes: lanesOf(call) });
    log?.(JSON.stringify(call));
    clock.after(call.atMs, () => processes[call.process].submit(call));
  }
  if (!clock.runOut(MOST_EVENTS)) fault("the schedule does not end");

  for (const { ticket, ended } of scenario.calls) if (!ended) fault(`${ticket} was stranded`);
  for (const { limiter } of processes) {
    // An identity's time starts to run only when its last bucket is freed.
    for (const days of [1, 2]) step(limiter, clock.nowMs + days * DAY_MS, { type: "tick" });
    for (const [name, size] of Object.entries(sizesOf(limiter)))
      if (size) fault(`${size} ${name} left`);
  }
  for (const judge of world.judges) judge.finished?.();
  return { faults, excuses };
}

/** All that an idle limiter should have let go of. */
function sizesOf(limiter) {
  const sum = (items, sizeOf) => [...items].reduce((total, item) => total + sizeOf(item), 0);
  const routes = [...limiter.routes.values()];
  const groups = new Set([...routes.map(({ group }) => group), ...limiter.groupsByName.values()]);
  return {
    calls: limiter.calls.size + sum(routes, ({ calls }) => Math.abs(calls)),
    "waiting calls": limiter.waiting + sum(limiter.pools.values(), (it) => Math.abs(it.waiting)),
    // An identity holds its own lanes.
    identities: limiter.identities.size,
    lanes: limiter.lanes.size,
    indexes: limiter.byMaxWait ? 1 : 0,
    buckets: limiter.bucketCount + sum(groups, ({ buckets }) => buckets.size),
    jobs: sum(groups, ({ jobs }) => jobs.size),
    brakes: limiter.brakes.size,
    "failing routes": sum(routes, ({ recent, rescue }) => (recent || rescue ? 1 : 0)),
    pauses: limiter.pauses.size,
    "pieces of evidence": limiter.evidence.size,
    timers: (limiter.deadlines.first ? 1 : 0) + (limiter.expiries.first ? 1 : 0),
  };
}
