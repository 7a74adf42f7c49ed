import { createClient } from "routecord";
import { afterEach, expect, test, vi } from "vitest";
import { storeOf } from "../../src/limiter/memory-store.ts";
import { createWorkersScheduler } from "../../src/limiter/workers-scheduler.ts";

afterEach(() => void vi.useRealTimers());

test("on Workers, a client lets go of a call whose request went silent, which can still finish", async () => {
  vi.useFakeTimers();
  const answers = [];
  const fetch = () => new Promise((resolve) => answers.push(resolve));
  const store = storeOf(createWorkersScheduler);
  const client = createClient({ token: "t", baseUrl: "http://127.0.0.1:1/api/v10", store, fetch });

  const silent = client.messages.list("1");
  await vi.advanceTimersByTimeAsync(0);
  vi.clearAllTimers();
  const next = client.messages.list("1").catch((error) => error.why);
  await vi.advanceTimersByTimeAsync(2500);
  expect(answers).toHaveLength(2);

  // close() ends every call that the client still holds.
  await client.close();
  answers[0](Response.json([{ id: "2" }]));
  expect([await silent, await next]).toEqual([[{ id: "2" }], "closed"]);
});
