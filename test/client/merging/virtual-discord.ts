// A Discord behind `fetch`, on vitest's clock: messages in one channel, and one token bucket a route.
import { createClient, memoryStore } from "routecord";
import { afterEach, beforeEach, vi } from "vitest";

export const [CHANNEL, A, B] = ["1", "11", "12"];
export const TRIP_MS = 80;

export function useVirtualClock() {
  beforeEach(
    () => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }),
  );
  afterEach(() => void vi.useRealTimers());
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Runs the clock until the work is done, and returns what each part resolved or rejected with. */
export async function outcomesOf(work) {
  let outcomes;
  const all = Promise.all(work.map((part) => Promise.resolve(part).catch((error) => error)));
  void all.then((values) => (outcomes = values));
  for (let steps = 0; !outcomes; steps++) {
    if (steps > 100_000) throw new Error("A call never ended");
    await new Promise(setImmediate);
    if (!outcomes) await vi.advanceTimersToNextTimerAsync();
  }
  return outcomes;
}

/** `intercept` sees each request first, and may return a status to fail it with. */
export function virtualDiscord({ limit = 5, stepMs = 1000, intercept, ...options } = {}) {
  const messages = { [A]: { id: A }, [B]: { id: B } };
  const requests = [];
  const fullAtMs = new Map();

  function draw(bucket) {
    const nowMs = performance.now();
    const atMs = Math.max(fullAtMs.get(bucket) ?? 0, nowMs) + stepMs;
    const waitMs = atMs - nowMs - limit * stepMs;
    if (waitMs <= 0) fullAtMs.set(bucket, atMs);
    const resetMs = fullAtMs.get(bucket) - nowMs;
    const headers = {
      "x-ratelimit-bucket": bucket,
      "x-ratelimit-limit": String(limit),
      "x-ratelimit-remaining": String(limit - Math.ceil(resetMs / stepMs)),
      "x-ratelimit-reset-after": String(resetMs / 1000),
    };
    return { waitMs, headers };
  }

  function serve(request) {
    const { method, path, body } = request;
    const id = /messages\/(\d+)/.exec(path)?.[1];
    const { waitMs, headers } = draw(`${method} ${path.split("?")[0].replaceAll(/\d/g, "")}`);
    const reply = (status, value) => Response.json(value, { status, headers });
    if (waitMs > 0) return reply(429, { retry_after: waitMs / 1000 });
    if (id && !messages[id]) return reply(404, { code: 10008, message: "Unknown Message" });
    if (body?.content?.length > 2000) return reply(400, { code: 50035, message: "Invalid" });
    request.applied = true;
    if (method === "DELETE") delete messages[id];
    if (method === "DELETE" || path.endsWith("typing"))
      return new Response(null, { status: 204, headers });
    if (id && body) Object.assign(messages[id], body);
    return reply(200, { ...(messages[id] ?? body), askedAtMs: request.leftAtMs });
  }

  async function fetch(url, { method, body: sent, headers }) {
    const path = url.replace(/^.*\/v10/, "");
    const body = typeof sent === "string" ? JSON.parse(sent) : undefined;
    const request = { method, path, body, headers, leftAtMs: performance.now(), applied: false };
    requests.push(request);
    await sleep(TRIP_MS / 2);
    const failure = await intercept?.(request, () => serve(request));
    const response = failure ? new Response("failed", { status: failure }) : serve(request);
    await sleep(TRIP_MS / 2);
    return response;
  }

  const events = [];
  const discord = createClient({
    token: "t",
    baseUrl: "http://127.0.0.1:1/api/v10",
    store: memoryStore(),
    fetch,
    onEvent: (event) => events.push(event),
    ...options,
  });
  return {
    discord,
    messages,
    requests,
    edit: (content, id = A, callOptions?) =>
      discord.messages.update(
        CHANNEL,
        id,
        typeof content === "string" ? { content } : content,
        callOptions,
      ),
    read: (callOptions?, id = A) => discord.messages.get(CHANNEL, id, callOptions),
    contents: () => requests.map(({ body }) => body?.content),
    count: (type) => events.filter((event) => event.type === type).length,
  };
}
