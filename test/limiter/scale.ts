// node -C routecord-source test/limiter/scale.ts [LOAD]. Microseconds a step under hostile loads, with few and many waiting.
import { createLimiter, step } from "routecord/limiter";
import { FAILED, learned, OK, route, throttled, UNAUTHORIZED, unlimited } from "./script.ts";
import { createRandom } from "./simulation/random.ts";

const ROUNDS = 200;
let steps = 0;

function rig(waiting, on, limits = {}) {
  const limiter = createLimiter({ invalidBudget: Infinity, maxPending: Infinity, ...limits });
  const out = [];
  let [tickets, answered, wakeAtMs] = [0, 0, Infinity];
  const run = (nowMs, input) => {
    steps++;
    wakeAtMs = Infinity;
    for (const output of step(limiter, nowMs, input)) {
      if (output.type === "send") out.push(output.ticket);
      else if (output.type === "wake") wakeAtMs = nowMs + output.inMs;
    }
  };
  const feed = (nowMs, input) => {
    while (wakeAtMs < nowMs) run(wakeAtMs, { type: "tick" });
    run(nowMs, input);
    return input.ticket;
  };
  const submit = (nowMs, at) => feed(nowMs, { type: "submit", ticket: ++tickets, route: at });
  const settle = (nowMs, ticket, outcome, retryInMs?) =>
    feed(nowMs, { type: "settled", ticket, outcome, retryInMs });
  for (let index = 0; index < waiting; index++) submit(0, on(index));
  /** Answers the call that has been out longest. */
  const answer = (nowMs, outcome, retryInMs?) => {
    feed(nowMs, { type: "tick" });
    settle(nowMs, out[answered], outcome, retryInMs);
    if (answered < out.length) answered++;
  };
  return { feed, submit, settle, answer };
}

const ordinary = (fields = {}) => route({ maxWaitMs: 60_000, ...fields });
const fanOut = (index, fields?) => ordinary({ major: String(index), ...fields });
/** As a role change has: one lane for its member, and one that it shares with all the others. */
const inManyLanes = (index) =>
  ordinary({ lane: String(index >> 1), moreLanes: [{ name: "all", shared: true }] });

/** Each sets a limiter up, and returns one round of work on it. */
const loads = {
  aborts(waiting) {
    const { feed } = rig(waiting, () => ordinary({ lane: "l" }));
    return (round) => feed(0, { type: "abandoned", ticket: round });
  },
  "bucket 429s"(waiting) {
    const { answer } = rig(waiting, () => ordinary());
    return (round) => answer(round * 1000, throttled(900), 0);
  },
  "global 429s"(waiting) {
    const { answer } = rig(waiting, fanOut);
    return (round) => answer(round * 1000, throttled(900, "global"), 0);
  },
  "401s"(waiting) {
    const { answer } = rig(waiting, (index) => ({ ...fanOut(index), credential: String(index) }));
    return (round) => answer(round * 1000, UNAUTHORIZED);
  },
  "a hasty call at a bucket"(waiting) {
    const { submit, answer } = rig(waiting, () => ordinary());
    return (round) => {
      submit(round * 1000, route({ maxWaitMs: 100 }));
      answer(round * 1000, learned(1, 0, 900));
    };
  },
  "a hasty call in a lane"(waiting) {
    const { submit, answer } = rig(waiting, () => ordinary({ lane: "l" }));
    return (round) => {
      submit(round * 1000, route({ lane: "l", maxWaitMs: 100 }));
      answer(round * 1000, learned(1, 0, 900));
    };
  },
  "a hasty call at the global limit"(waiting) {
    const { submit, answer } = rig(waiting, fanOut, { globalPerSecond: 1 });
    return (round) => {
      answer(round * 1000, OK);
      submit(round * 1000 + 950, route({ maxWaitMs: 100 }));
    };
  },
  "a full backlog"(waiting) {
    const { submit } = rig(waiting + 60, fanOut, { maxPending: waiting });
    return (round) => submit(0, route({ key: String(round) }));
  },
  "a flapping hash"(waiting) {
    const { submit, settle, answer } = rig(waiting, () => ordinary());
    for (const key of ["a", "b"]) settle(0, submit(0, route({ key })), learned(5, 4, 10, key));
    return (round) => answer(round * 20, learned(5, 4, 10, round % 2 ? "a" : "b"));
  },
  "lost calls under no global limit"(waiting) {
    const { feed, submit, settle } = rig(waiting, fanOut, { globalPerSecond: Infinity });
    for (let ticket = 1; ticket <= waiting; ticket++) feed(0, { type: "abandoned", ticket });
    return (round) => settle(round, submit(round, unlimited({ key: "b" })), OK);
  },
  "an outage"(waiting) {
    const { answer } = rig(waiting, (index) => fanOut(index, { maxWaitMs: 1e9 }));
    return (round) => answer(round * 2500, FAILED, 0);
  },
  "one answer in four a 5xx"(waiting) {
    const { answer } = rig(waiting, fanOut);
    const { chance } = createRandom(1);
    return (round) => (chance(0.25) ? answer(round * 100, FAILED, 0) : answer(round * 100, OK));
  },
  "an outage with hasty calls"(waiting) {
    const { submit, answer } = rig(waiting, fanOut);
    return (round) => {
      submit(round * 150, route({ maxWaitMs: 100 }));
      answer(round * 150, FAILED, 0);
    };
  },
  "one answer in four a 5xx, in one bucket"(waiting) {
    const { answer } = rig(waiting, () => unlimited({ maxWaitMs: 60_000 }));
    const { chance } = createRandom(1);
    return (round) => (chance(0.25) ? answer(round * 100, FAILED, 0) : answer(round * 100, OK));
  },
  "a block of the host"(waiting) {
    const { answer } = rig(waiting, (index) => fanOut(index, { key: `GET /${index % 4}` }));
    return (round) => answer(round * 1000, throttled(900, "global", { cloudflare: "timed" }), 0);
  },
  "stray 401s on one route"(waiting) {
    const { answer } = rig(waiting, (index) => fanOut(index, { credential: "bot" }));
    return (round) => answer(round * 100, round % 100 ? OK : UNAUTHORIZED);
  },
  "a shared 429 on each resource"(waiting) {
    const { answer } = rig(waiting, (index) => ordinary({ resource: String(index) }));
    return (round) => answer(round * 1000, round % 2 ? throttled(900, "shared") : OK, 0);
  },
  "many lanes"(waiting) {
    const { submit, answer } = rig(waiting, inManyLanes);
    return (round) => {
      submit(round * 100, inManyLanes(round));
      answer(round * 100, OK);
    };
  },
  "a hasty call in a shared lane"(waiting) {
    const { submit, answer } = rig(waiting, inManyLanes);
    submit(0, { ...inManyLanes(1), maxWaitMs: 100 });
    return (round) => answer(round * 1000, learned(1, 0, 900));
  },
  "lending to a long lane"(waiting) {
    const { submit, answer } = rig(waiting, () => ordinary({ lane: "l" }));
    return (round) => {
      submit(round * 100, ordinary({ key: "b", lane: "l", priority: round % 2 }));
      answer(round * 100, OK);
    };
  },
  "lending to a shared lane"(waiting) {
    const { submit, answer } = rig(waiting, inManyLanes);
    return (round) => {
      submit(round * 100, ordinary({ key: "b", lane: "all" }));
      answer(round * 100, OK);
    };
  },
  "two calls each on paths that share a hash"(waiting) {
    const { answer } = rig(waiting, (index) => ordinary({ key: `GET /${index >> 1}` }));
    return (round) => answer(round * 100, learned(1000, 999, 50, "h"));
  },
};

function time(load, waiting) {
  const work = load(waiting);
  // The first rounds sort a heap that was filled in one go.
  for (let round = 1; round <= 5; round++) work(round);
  steps = 0;
  const startedAtMs = performance.now();
  for (let round = 6; round <= ROUNDS; round++) work(round);
  return Math.round(((performance.now() - startedAtMs) * 1000) / steps);
}

const [only = ""] = process.argv.slice(2);
console.table(
  Object.entries(loads)
    .filter(([name]) => name.includes(only))
    .map(([name, load]) => ({
      load: name,
      "500 waiting": time(load, 500),
      "100,000 waiting": time(load, 100_000),
    })),
);
