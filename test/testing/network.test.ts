import { expect, test, vi } from "vitest";
import { legMs } from "../../src/testing/api/network.ts";
import { startFake } from "./wire.ts";

const POST = "POST /channels/1/messages";
const hi = { content: "hi" };

test.each([
  [{ kind: "reset" }, 0],
  [{ kind: "reset", applied: true }, 1],
  [{ kind: "truncate" }, 1],
])("%o breaks the connection with %i messages stored", async (fault, stored) => {
  const { fake, send } = await startFake();
  fake.addFault({ ...fault, times: 1 });
  await expect(send(POST, hi)).rejects.toThrow(TypeError);
  expect(fake.messages("1")).toHaveLength(stored);
  expect(fake.calls[0]).toMatchObject({ fault: fault.kind, applied: stored === 1 });
  expect((await send(POST, hi)).status).toBe(200);
});

test.each([
  [{ kind: "stall" }, 0, "nothing"],
  [{ kind: "stall", applied: true }, 1, "nothing"],
  [{ kind: "stall_body" }, 1, "headers"],
])("%o leaves the caller waiting with %i messages stored", async (fault, stored, heard) => {
  const { fake, send } = await startFake();
  fake.addFault({ ...fault, on: "messages.create" });
  let got = "nothing";
  const call = fetch(`${fake.baseUrl}/channels/1/messages`, {
    method: "POST",
    headers: { authorization: "Bot a", "content-type": "application/json" },
    body: JSON.stringify(hi),
  }).then(async (response) => {
    got = "headers";
    await response.text();
  });
  const outcome = call.then(
    () => "finished",
    () => "dropped",
  );
  await vi.waitFor(() => expect([fake.calls.length, got]).toEqual([1, heard]), 10_000);
  expect((await send("GET /gateway")).status).toBe(200);
  expect(fake.messages("1")).toHaveLength(stored);
  await fake.close();
  expect(await outcome).toBe("dropped");
});

test("a 5xx can come before or after the write", async () => {
  const { fake, statuses } = await startFake();
  fake.addFault({ kind: "server_error", times: 2 });
  fake.addFault({ kind: "server_error", status: 504, applied: true, times: 1 });
  expect(await statuses(4, POST, hi)).toEqual([502, 502, 504, 200]);
  expect([fake.messages("1").length, fake.stats.faults]).toEqual([2, 3]);
});

test("a rate strikes about that often, and the same calls for the same seed", async () => {
  const run = async (seed) => {
    const { fake, statuses } = await startFake({ limits: false, seed });
    fake.addFault({ kind: "server_error", rate: 0.25 });
    return statuses(200, "GET /gateway");
  };
  const [first, again, other] = await Promise.all([run(7), run(7), run(8)]);
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
  expect(Math.abs(first.filter((status) => status === 502).length - 50)).toBeLessThan(20);
});

test("each leg is half the round trip, give or take the jitter", () => {
  const legs = [0, 0.5, 1].map((draw) => legMs({ roundTripMs: 80, jitterMs: 15 }, draw));
  expect(legs).toEqual([25, 40, 55]);
});

test("a call is counted between its two legs", async () => {
  const now = () => Date.now();
  const { fake, send } = await startFake({ now, latency: { roundTripMs: 100 } });
  const sentAtMs = now();
  await send("GET /gateway");
  const [{ arrivedAtMs }] = fake.calls;
  expect(arrivedAtMs - sentAtMs).toBeGreaterThanOrEqual(45);
  expect(now() - arrivedAtMs).toBeGreaterThanOrEqual(45);
});

test("an outage of 5xx answers ends when its time is up", async () => {
  const { fake, statuses, at } = await startFake();
  fake.addFault({ kind: "server_error", status: 503, forMs: 3000 });
  at(2.999);
  expect(await statuses(2, POST, hi)).toEqual([503, 503]);
  at(3);
  expect(await statuses(1, POST, hi)).toEqual([200]);
});

test("connections are refused for a time, and what was stored outlives it", async () => {
  const { fake, send } = await startFake();
  fake.addMessage("1", hi);
  const over = fake.refuseConnections({ forMs: 500 });
  await expect(send(POST, hi)).rejects.toMatchObject({ cause: { code: "ECONNREFUSED" } });
  await over;
  expect((await send("GET /channels/1/messages")).body).toMatchObject([hi]);
});

test("reset() and close() each end a time of refusal", async () => {
  const { fake, send } = await startFake();
  const first = fake.refuseConnections({ forMs: 3_600_000 });
  fake.reset();
  await first;
  expect((await send(POST, hi)).status).toBe(200);
  await Promise.all([fake.refuseConnections({ forMs: 3_600_000 }), fake.close()]);
  await expect(send(POST, hi)).rejects.toThrow(TypeError);
});

test("a slow answer comes after its call took effect, and holds up no other", async () => {
  const { fake, send } = await startFake();
  fake.addFault({ kind: "slow", delayMs: 1000, on: "messages.create" });
  const slow = send(POST, hi);
  await vi.waitFor(() => expect(fake.messages("1")).toHaveLength(1));
  const other = send("GET /gateway");
  expect(await Promise.race([slow, other])).toBe(await other);
  expect((await slow).status).toBe(200);
});
