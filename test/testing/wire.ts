import { createFakeDiscord, type FakeOptions } from "routecord/testing";
import { onTestFinished } from "vitest";

const START_MS = Date.UTC(2026, 9, 1);

/** A fake on a clock that the test moves, spoken to with plain `fetch` and not through the SDK. */
export async function startFake(options: FakeOptions = {}) {
  let elapsedMs = 0;
  const fake = await createFakeDiscord({ now: () => START_MS + elapsedMs, ...options });
  onTestFinished(() => fake.close());

  /** `route` is a method and a path. An `authorization` of null sends none. */
  async function send(route: string, body?: unknown, authorization: string | null = "Bot a") {
    const [method, path] = route.split(" ");
    const isJson = body !== undefined && !(body instanceof FormData);
    const response = await fetch(fake.baseUrl + path, {
      method,
      headers: {
        ...(authorization && { authorization }),
        ...(isJson && { "content-type": "application/json" }),
      },
      body: isJson ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    const headers = Object.fromEntries(response.headers);
    return {
      status: response.status,
      headers,
      body: headers["content-type"] === "application/json" ? JSON.parse(text) : text,
      remaining: Number(headers["x-ratelimit-remaining"]),
      resetAfter: Number(headers["x-ratelimit-reset-after"]),
      hash: headers["x-ratelimit-bucket"],
    };
  }

  /** The statuses of this many calls, one after another. */
  async function statuses(count: number, ...call: Parameters<typeof send>) {
    const all = [];
    while (all.length < count) all.push((await send(...call)).status);
    return all;
  }

  const at = (seconds: number) => void (elapsedMs = Math.round(seconds * 1000));
  return { fake, send, statuses, at, startMs: START_MS };
}
