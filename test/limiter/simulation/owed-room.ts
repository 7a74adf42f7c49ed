// One job's calls to one bucket with long windows. Some follow others, and some fail at first.
import { randomSetting } from "./mixed-calls.ts";

const WINDOW_MS = 50_000;

export function owedRoomScenario(random) {
  const { pick, times, whole } = random;
  const limit = pick([2, 3, 5, 10]);
  const bucket = { name: "b0", family: "b0", model: "fixed_window", limit, stepMs: WINDOW_MS };
  const failuresLeft = new Map();
  const calls = times(5, 40, (index) => {
    const route = {
      key: "PATCH /b0",
      major: "1",
      global: true,
      lane: pick([undefined, "x", "y", "z"]),
    };
    // Until the first answer, nobody knows how much room there is.
    failuresLeft.set(route, index > 0 && random.chance(0.3) ? whole(1, 3) : 0);
    return { bucket, route, process: 0, atMs: 0, job: 0 };
  });
  const strikes = (route) => failuresLeft.set(route, failuresLeft.get(route) - 1).get(route) >= 0;
  return {
    ...randomSetting(random),
    lossOdds: 0,
    slowOdds: 0,
    retries: 3,
    shared: false,
    processes: 1,
    limits: { globalPerSecond: 50, invalidBudget: 9_000, maxPending: 100_000 },
    calls,
    incidents: [{ kind: "refused", fromMs: 0, untilMs: Infinity, strikes }],
    judge: judgeWindows,
  };
}

/** Each call gets the window that it would get if they went one at a time. */
function judgeWindows({ fault }) {
  let applied = 0;
  return {
    arrived({ call: { ticket, bucket } }) {
      const windowOf = (place) => Math.floor(place / bucket.limit);
      if (windowOf(applied++) !== windowOf(ticket - 1))
        fault(`${ticket} took an earlier call's room`);
    },
  };
}
