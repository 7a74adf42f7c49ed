// An OpenTelemetry span for each call, with its time in the queue and its attempts:
//   const discord = createClient({ token, ...tracing() });
import { context, createContextKey, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import type { Span, Tracer } from "@opentelemetry/api";
import type { ClientEvent, Middleware } from "routecord";

interface TracedCall {
  readonly span: Span;
  queuedMs: number;
  /** Set while the call waits for its turn. */
  waitingSinceMs?: number | undefined;
}

const CALL = createContextKey("routecord call");

export function tracing(tracer: Tracer = trace.getTracer("routecord")) {
  const startSpan: Middleware = async ({ route, params }, next) => {
    const span = tracer.startSpan(`${route.method} ${route.path}`, {
      kind: SpanKind.CLIENT,
      attributes: { "http.request.method": route.method, "url.template": route.path },
    });
    for (const [name, value] of Object.entries(params)) span.setAttribute(`discord.${name}`, value);
    const call: TracedCall = { span, queuedMs: 0 };
    try {
      return await context.with(trace.setSpan(context.active(), span).setValue(CALL, call), next);
    } catch (error) {
      const { name, message } = error instanceof Error ? error : new Error(String(error));
      span.setAttribute("error.type", name).setStatus({ code: SpanStatusCode.ERROR, message });
      throw error;
    } finally {
      span.setAttribute("discord.queued_ms", call.queuedMs).end();
    }
  };
  return { middleware: [startSpan], onEvent };
}

/** A listener runs in its call's async context, so it finds what the middleware put there. */
function onEvent(event: ClientEvent): void {
  const call = context.active().getValue(CALL) as TracedCall | undefined;
  if (!call) return;
  const { span, waitingSinceMs } = call;
  span.setAttribute("discord.attempts", event.attempt);
  if (event.type === "queued" || event.type === "retried") {
    call.waitingSinceMs = performance.now();
  } else if ((event.type === "sent" || event.type === "failed") && waitingSinceMs !== undefined) {
    call.queuedMs += performance.now() - waitingSinceMs;
    call.waitingSinceMs = undefined;
  }
  if (event.type === "answered") span.setAttribute("http.response.status_code", event.status);
  if (event.type === "retried") span.addEvent("retry", { why: event.why, in_ms: event.inMs });
}
