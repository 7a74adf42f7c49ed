// A client on vitest's clock, whose every answer the test chooses.
import { createClient, memoryStore } from "routecord";
import { sleep, TRIP_MS } from "../client/merging/virtual-discord.ts";

export { outcomesOf, sleep, TRIP_MS, useVirtualClock } from "../client/merging/virtual-discord.ts";

export const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const respond = (status, body = {}, headers = {}) =>
  Response.json(body, { status, headers });

export const counted = (limit, remaining, resetAfterMs, bucket = "h") => ({
  "x-ratelimit-limit": limit,
  "x-ratelimit-remaining": remaining,
  "x-ratelimit-reset-after": resetAfterMs / 1000,
  "x-ratelimit-bucket": bucket,
});

/** `answer` gets each request when it arrives. It may return a response, or only a status. */
export function onClock(answer, options = {}) {
  const startMs = performance.now();
  const nowMs = () => performance.now() - startMs;
  const [requests, notices] = [[], []];

  async function fetch(url, { method, headers }) {
    const path = url.replace(/^.*\/v10|\?.*/g, "");
    const request = { method, path, headers: new Headers(headers), leftAtMs: nowMs() };
    requests.push(request);
    await sleep(TRIP_MS / 2);
    const given = (await answer(request)) ?? 200;
    const response = typeof given === "number" ? respond(given) : given;
    request.status = response.status;
    await sleep(TRIP_MS / 2);
    return response;
  }

  const discord = createClient({
    token: "t",
    baseUrl: "http://127.0.0.1:1/api/v10",
    store: memoryStore(),
    fetch,
    onEvent: (event) => event.notice && notices.push({ ...event.notice, atMs: nowMs() }),
    ...options,
  });
  return {
    discord,
    requests,
    notices,
    nowMs,
    /** Makes a call after a delay. Gives how it ended, and how long it took. */
    timed: async (call, delayMs = 0) => {
      if (delayMs) await sleep(delayMs);
      const fromMs = nowMs();
      const ended = await call().then(
        () => "ok",
        (error) => error.why ?? error.name,
      );
      return { ended, ms: nowMs() - fromMs };
    },
  };
}
