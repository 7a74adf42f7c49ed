import { createLimiter, step } from "routecord/limiter";
import { expect, test } from "vitest";
import { currentJob } from "../../../src/limiter/current-job.ts";
import { onFake, times } from "../on-fake.ts";
import { learned, OK, route, unlimited } from "../script.ts";

const ROUND_TRIP_MS = 80;

/** Runs calls on a virtual clock, and returns how long each waited for its turn. */
function waits(calls) {
  const limiter = createLimiter();
  const waitedMs = [];
  const due = new Map();
  const at = (atMs, input) => due.set(atMs, [...(due.get(atMs) ?? []), input]);
  for (const [ticket, { atMs, job, key = "post", ...fields }] of calls.entries()) {
    at(atMs, {
      type: "submit",
      ticket,
      job,
      route: unlimited({ key, major: String(ticket), ...fields }),
    });
  }
  for (let nowMs = 0; nowMs < 30_000; nowMs++) {
    for (const input of due.get(nowMs) ?? [{ type: "tick" }]) {
      for (const { type, ticket } of step(limiter, nowMs, input)) {
        if (type !== "send") continue;
        waitedMs[ticket] = nowMs - calls[ticket].atMs;
        at(nowMs + ROUND_TRIP_MS, { type: "settled", ticket, outcome: OK });
      }
    }
  }
  return waitedMs;
}

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const replies = many(56, (index) => ({ atMs: index * 263, job: 100 + index }));
const job = (count, fields = {}) => many(count, () => ({ atMs: 3000, job: 1, ...fields }));

test.each([
  ["on their route", job(500)],
  ["on another route", job(500, { key: "read" })],
  ["beside a second job", [...job(250), ...job(250, { atMs: 3500, job: 2 })]],
])("replies hardly wait during a job %s", (_, bulk) => {
  const waitedMs = waits([...replies, ...bulk]);
  expect(Math.max(...waitedMs.slice(0, replies.length))).toBeLessThan(50);
  expect(Math.max(...waitedMs)).toBeLessThan(12_600);
});

test("a job with no other traffic bursts", () => {
  expect(waits(job(300)).filter((ms) => ms === 0)).toHaveLength(50);
});

test("a job that fits in the free slots is not spread out", () => {
  expect(Math.max(...waits([...replies, ...job(40)]))).toBeLessThanOrEqual(1);
});

test("a flood of single calls does not starve a job", () => {
  const flood = many(1000, (index) => ({ atMs: 2000 + index * 10, job: 100 + index }));
  expect(Math.max(...waits([...flood, ...job(20)]).slice(flood.length))).toBeLessThan(5000);
});

test.each([
  ["waits for a small job, as with discord.js", 10, 10],
  ["passes a large job", 11, 2],
])("in a full bucket, a later call %s", (_, size, position) => {
  const limiter = createLimiter();
  const order = [];
  const run = (nowMs, input) =>
    order.push(...step(limiter, nowMs, input).flatMap(({ ticket }) => ticket ?? []));
  for (let ticket = 0; ticket <= size; ticket++)
    run(0, { type: "submit", ticket, job: ticket < size ? 1 : 2, route: route() });
  for (let sent = 0; sent < size; sent++) {
    run(sent * 5000, { type: "settled", ticket: order[sent], outcome: learned(1, 0, 5000) });
    run(sent * 5000 + 5000, { type: "tick" });
  }
  expect(order.indexOf(size)).toBe(position);
});

test("a reply lends its place to the job's post in its own channel", () => {
  const bulk = job(500).map((call, index) => ({ ...call, lane: `channel ${index}` }));
  const reply = { atMs: 4000, job: 2, lane: "channel 499" };
  expect(waits([...replies, ...bulk, reply]).at(-1)).toBeLessThan(ROUND_TRIP_MS + 100);
});

test("calls made in one turn of the event loop are one job", async () => {
  const first = currentJob();
  for (let left = 50; left > 0; left--) await Promise.resolve();
  expect(currentJob()).toBe(first);
  await new Promise((resolve) => setTimeout(resolve));
  expect(currentJob()).not.toBe(first);
});

test("a worker's next call continues the job of its last", async () => {
  const { fake, discord } = await onFake({ limits: false });
  const jobs = await times(3, async () => {
    const first = currentJob();
    await discord.channels.get(fake.id());
    return currentJob() === first;
  });
  expect(jobs).toEqual([true, true, true]);
});

test("a job that began on a small share of the global limit goes at the pace of a larger one", () => {
  const limiter = createLimiter({}, { shared: true });
  const share = (nowMs, perSecond) =>
    step(limiter, nowMs, { type: "share", identity: "bot", perSecond, paced: true });
  for (let ticket = 1; ticket <= 200; ticket++) {
    const on = route({ identity: "bot", major: String(ticket) });
    step(limiter, 0, { type: "submit", ticket, job: 1, route: on });
  }
  share(10, 10);
  share(10, 50);
  const claimed = many(50, (index) => step(limiter, 20 + index * 10, { type: "tick" }))
    .flat()
    .filter(({ type }) => type === "claim");
  // Its first ten calls count for 200 ms at 50 a second, which leaves 300 ms.
  expect(claimed).toHaveLength(15);
});
