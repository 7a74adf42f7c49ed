import {
  createLimiter,
  type LimitedRoute,
  type Outcome,
  type Output,
  step,
} from "routecord/limiter";
import { serve } from "../harness/serve.ts";

const STEPS = 400_000;
const ANSWER: Outcome = {
  type: "learned",
  counters: { bucket: "hash", limit: 50, remaining: 49, resetAfterMs: 100 },
};

const shapes = {
  "one lane": (): LimitedRoute => ({
    key: "POST",
    major: "1",
    global: true,
    lane: "1",
    maxWaitMs: 60_000,
  }),
  "one bucket": (): LimitedRoute => ({ key: "GET", major: "1", global: true, maxWaitMs: 60_000 }),
  "a bucket each": (ticket: number): LimitedRoute => {
    const major = String(ticket);
    return { key: `POST ${ticket % 7}`, major, global: true, lane: major, maxWaitMs: 60_000 };
  },
};

function heapKb(): number {
  gc!();
  return Math.round(process.memoryUsage().heapUsed / 1024);
}

const jobs = {
  /** Holds the backlog level: each call that is answered is replaced by a new one. */
  stepNs(shape: keyof typeof shapes, waiting: number) {
    const limiter = createLimiter({ maxPending: Infinity });
    const out: number[] = [];
    let nowMs = 0;
    let wakeMs = 0;
    let ticket = 0;
    const take = (outputs: Output[]) => {
      for (const output of outputs) {
        if (output.type === "send") out.push(output.ticket);
        if (output.type === "wake") wakeMs = output.inMs;
      }
    };
    const submit = () =>
      take(
        step(limiter, nowMs, { type: "submit", ticket: ++ticket, route: shapes[shape](ticket) }),
      );
    while (ticket < waiting) submit();

    const startedAtMs = performance.now();
    for (let steps = 0; steps < STEPS; steps++) {
      const answered = out.shift();
      if (answered === undefined) {
        take(step(limiter, (nowMs += wakeMs), { type: "tick" }));
      } else {
        take(step(limiter, ++nowMs, { type: "settled", ticket: answered, outcome: ANSWER }));
        submit();
        steps++;
      }
    }
    return ((performance.now() - startedAtMs) * 1e6) / STEPS;
  },

  heapKb(calls: number) {
    const limiter = createLimiter();
    const before = heapKb();
    const outcome: Outcome = {
      type: "learned",
      counters: { bucket: "hash", limit: 5, remaining: 4, resetAfterMs: 5_000 },
    };
    for (let ticket = 1; ticket <= calls; ticket++) {
      const route = {
        key: "POST",
        major: `channel ${ticket}`,
        identity: `token ${ticket}`,
        lane: "a",
        global: true,
      };
      step(limiter, ticket / 20, { type: "submit", ticket, route });
      step(limiter, ticket / 20, { type: "settled", ticket, outcome });
    }
    const busy = heapKb();
    step(limiter, calls / 20 + 60_000, { type: "tick" });
    step(limiter, calls / 20 + 61_000, { type: "tick" });
    const after = heapKb();
    // Keeps the limiter alive through the last measurement.
    step(limiter, 0, { type: "tick" });
    return { before, busy, after };
  },
};

export type StepJobs = typeof jobs;
serve(jobs);
