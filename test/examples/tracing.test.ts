import { SpanStatusCode } from "@opentelemetry/api";
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-node";
import { beforeEach, expect, test } from "vitest";
import { tracing } from "../../examples/tracing.ts";
import {
  failure,
  HOOK_TOKEN,
  ok,
  reply,
  scripted,
  stall,
  tooMany,
} from "../client/scripted-server.ts";

const exporter = new InMemorySpanExporter();
const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
provider.register();
const tracer = provider.getTracer("test");

beforeEach(() => exporter.reset());

test("concurrent calls get their own parents, attempts and time in the queue", async () => {
  const { discord } = await scripted([tooMany(0.2), ok], tracing());
  const handle = (name) =>
    tracer.startActiveSpan(name, async (span) => {
      await discord.messages.create("7", { content: name });
      span.end();
    });
  await Promise.all(["A", "B", "C"].map(handle));

  const spans = exporter.getFinishedSpans();
  const nameOf = (id) => spans.find((span) => span.spanContext().spanId === id).name;
  const calls = spans.filter(({ name }) => name === "POST /channels/{channel_id}/messages");
  expect(
    calls.map((span) => [
      nameOf(span.parentSpanContext.spanId),
      span.attributes["discord.attempts"],
    ]),
  ).toEqual([
    ["A", 2],
    ["B", 1],
    ["C", 1],
  ]);
  for (const { attributes } of calls) {
    expect(attributes).toMatchObject({
      "discord.channel_id": "7",
      "http.response.status_code": 200,
    });
    expect(attributes["discord.queued_ms"]).toBeGreaterThan(150);
  }
  expect(calls[0].events).toMatchObject([{ name: "retry", attributes: { why: "rate_limit" } }]);
});

test("a failed call's span says why, and holds no token", async () => {
  const { discord } = await scripted([reply(403, { message: HOOK_TOKEN })], tracing());
  await failure(discord.webhooks.execute("1", HOOK_TOKEN, {}));
  const [{ name, status, attributes }] = exporter.getFinishedSpans();
  expect(status.code).toBe(SpanStatusCode.ERROR);
  expect(attributes).toMatchObject({ "error.type": "DiscordError", "discord.webhook_id": "1" });
  expect(JSON.stringify([name, status, attributes])).not.toContain(HOOK_TOKEN);
});

test("a call that never left has no attempt, and all its time in the queue", async () => {
  const { discord } = await scripted([stall], tracing());
  void failure(discord.messages.create("1", {}));
  await failure(discord.messages.create("1", {}, { signal: AbortSignal.timeout(100) }));
  const [{ attributes }] = exporter.getFinishedSpans();
  expect(attributes["discord.attempts"]).toBe(0);
  expect(attributes["discord.queued_ms"]).toBeGreaterThan(50);
});
