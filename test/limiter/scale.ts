// npx tsx test/limiter/scale.ts. Microseconds a step under hostile loads, with few and many waiting.
import { createLimiter, step } from "routecord/limiter";
import { learned, OK, route, throttled, unlimited } from "./script.ts";

const ROUNDS = 200;

function rig(waiting, on, limits = {}) {
  const limiter = createLimiter({ invalidBudget: Infinity, maxPending: Infinity, ...limits });
  const out = [];
  let tickets = 0;
  const feed = (nowMs, input) => {
    for (const output of step(limiter, nowMs, input))
      if (output.type === "send") out.push(output.ticket);
    return input.ticket;
  };
  const submit = (nowMs, at) => feed(nowMs, { type: "submit", ticket: ++tickets, route: at });
  const settle = (nowMs, ticket, outcome, retryInMs?) =>
    feed(nowMs, { type: "settled", ticket, outcome, retryInMs });
  for (let index = 0; index < waiting; index++) submit(0, on(index));
  /** Answers the call that has been out longest. */
  const answer = (nowMs, outcome, retryInMs?) => {
    feed(nowMs, { type: "tick" });
    settle(nowMs, out.shift(), outcome, retryInMs);
  };
  return { feed, submit, settle, answer };
}

const patient = (fields = {}) => route({ maxWaitMs: 60_000, ...fields });
const fanOut = (index) => patient({ major: String(index) });

/** Each sets a limiter up, and returns one round of work on it. */
const loads = {
  aborts(waiting) {
    const { feed } = rig(waiting, () => patient({ lane: "l" }));
    return (round) => feed(0, { type: "abandoned", ticket: round });
  },
  "bucket 429s"(waiting) {
    const { answer } = rig(waiting, () => patient());
    return (round) => answer(round * 1000, throttled(900), 0);
  },
  "global 429s"(waiting) {
    const { answer } = rig(waiting, fanOut);
    return (round) => answer(round * 1000, throttled(900, "global"), 0);
  },
  "401s"(waiting) {
    const { answer } = rig(waiting, (index) => ({ ...fanOut(index), credential: String(index) }));
    return (round) => answer(round * 1000, { type: "rejected", status: 401 });
  },
  "a hasty call at a bucket"(waiting) {
    const { submit, answer } = rig(waiting, () => patient());
    return (round) => {
      submit(round * 1000, route({ maxWaitMs: 100 }));
      answer(round * 1000, learned(1, 0, 900));
    };
  },
  "a hasty call in a lane"(waiting) {
    const { submit, answer } = rig(waiting, () => patient({ lane: "l" }));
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
    const { submit, settle, answer } = rig(waiting, () => patient());
    for (const key of ["a", "b"]) settle(0, submit(0, route({ key })), learned(5, 4, 10, key));
    return (round) => answer(round * 20, learned(5, 4, 10, round % 2 ? "a" : "b"));
  },
  "lost calls under no global limit"(waiting) {
    const { feed, submit, settle } = rig(waiting, fanOut, { globalPerSecond: Infinity });
    for (let ticket = 1; ticket <= waiting; ticket++) feed(0, { type: "abandoned", ticket });
    return (round) => settle(round, submit(round, unlimited({ key: "b" })), OK);
  },
};

function time(load, waiting) {
  const work = load(waiting);
  // The first rounds sort a heap that was filled in one go.
  for (let round = 1; round <= 5; round++) work(round);
  const startedAtMs = performance.now();
  for (let round = 6; round <= ROUNDS; round++) work(round);
  return Math.round(((performance.now() - startedAtMs) * 1000) / (ROUNDS - 5));
}

console.table(
  Object.entries(loads).map(([name, load]) => ({
    load: name,
    "500 waiting": time(load, 500),
    "100,000 waiting": time(load, 100_000),
  })),
);
