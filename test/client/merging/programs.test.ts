// Seeded programs of edits, deletes and reads, with refusals, failures and aborts.
import { expect, test } from "vitest";
import { createRandom } from "../../limiter/simulation/random.ts";
import {
  A,
  B,
  CHANNEL,
  outcomesOf,
  sleep,
  useVirtualClock,
  virtualDiscord,
} from "./virtual-discord.ts";

useVirtualClock();

const SEEDS = Number(process.env.MERGE_SEEDS ?? 150);

function programOf(seed) {
  const { pick, chance, times, between } = createRandom(seed);
  // A stream that has outgrown its message is mostly refused.
  const refusedShare = pick([0.15, 0.15, 0.7]);
  let atMs = 0;
  const calls = times(2, 30, (index) => {
    atMs += pick([0, 0, 0, 30, 300]);
    const kind = chance(0.03) ? "delete" : pick(["edit", "edit", "edit", "read"]);
    const isRefused = chance(refusedShare);
    const fields = {
      content: `${index}`.padEnd(isRefused ? 2001 : 0),
      embeds: [{ title: `${index}` }],
    };
    const body = isRefused
      ? fields
      : pick([fields, { content: fields.content }, { embeds: fields.embeds }]);
    const abortAfterMs = chance(0.15) ? between(0, 2500) : undefined;
    // After a 503 a refusal or an abort leaves the outcome unknown, and the state with it.
    const failures = isRefused || abortAfterMs ? [] : times(0, pick([0, 0, 2]), () => chance(0.5));
    return { kind, id: pick([A, A, B]), atMs, body, abortAfterMs, failures, index };
  });
  return { calls, limit: pick([1, 2, 5]) };
}

const callOf = (calls, { method, body }) =>
  method === "PATCH"
    ? calls.find((it) => JSON.stringify(it.body) === JSON.stringify(body))
    : undefined;

async function play({ calls, limit }, merge) {
  const attempts = new Map();
  function intercept(request, serve) {
    const call = callOf(calls, request);
    const attempt = attempts.get(call) ?? 0;
    attempts.set(call, attempt + 1);
    if (call?.failures[attempt]) serve();
    return call?.failures[attempt] === undefined ? undefined : 503;
  }
  const world = virtualDiscord({ limit, merge, intercept });
  const startMs = performance.now();
  const make = ({ kind, id, body, abortAfterMs, index }) => {
    const controller = new AbortController();
    if (abortAfterMs) setTimeout(() => controller.abort(), abortAfterMs);
    const options = { signal: controller.signal };
    if (kind === "read") return world.read(options, id);
    if (kind === "edit") return world.edit(body, id, options);
    return world.discord.messages.delete(CHANNEL, id, { ...options, reason: `${index}` });
  };
  const results = await outcomesOf(calls.map((call) => sleep(call.atMs).then(() => make(call))));
  await outcomesOf([sleep(3000)]);
  return { ...world, results, startMs };
}

test("merging leaves the state that sending every call does, and no read is older than its call", async () => {
  let [replaced, joined] = [0, 0];
  for (let seed = 0; seed < SEEDS; seed++) {
    const program = programOf(seed);
    const { calls } = program;
    const merged = await play(program, true);
    replaced += merged.count("replaced");
    joined += merged.count("joined");

    for (const request of merged.requests.filter(({ method }) => method === "PATCH"))
      expect(callOf(calls, request), `seed ${seed} sent an edit that was never made`).toBeDefined();
    for (const { kind, atMs, index } of calls) {
      const { askedAtMs = Infinity } = merged.results[index] ?? {};
      expect(askedAtMs, `seed ${seed}, ${kind} ${index}`).toBeGreaterThanOrEqual(
        merged.startMs + atMs,
      );
    }

    // Whether an abort came in time depends on the pace, so the reference makes only what got through.
    const gotThrough = (call) =>
      merged.results[call.index]?.name !== "AbortError" ||
      merged.requests.some(
        (it) =>
          it.applied &&
          (callOf(calls, it) === call || it.headers["x-audit-log-reason"] === `${call.index}`),
      );
    const made = calls.filter(gotThrough).map((call) => ({ ...call, abortAfterMs: undefined }));
    const reference = await play({ ...program, calls: made }, false);
    expect(reference.count("replaced") + reference.count("joined")).toBe(0);
    expect(merged.messages, `seed ${seed}`).toEqual(reference.messages);
    expect(merged.discord.limits.inspect()).toMatchObject({ waiting: 0, inFlight: 0 });
  }
  expect(Math.min(replaced, joined)).toBeGreaterThan(SEEDS / 4);
}, 600_000);
