import type * as Prometheus from "prom-client";
import type { Snapshot } from "../limiter/core/protocol/protocol.ts";

export const NO_METRICS =
  "Metrics are off, as prom-client is missing. Run: npm install prom-client";

/** Every label's values come from a fixed set: none is an id, a token or a caller's text. */
export interface Metrics {
  readonly requests: Prometheus.Counter<"route" | "status">;
  readonly errors: Prometheus.Counter<"why">;
  readonly rateLimits: Prometheus.Counter<"route" | "scope">;
  readonly notices: Prometheus.Counter<"type">;
  readonly merged: Prometheus.Counter<"type">;
  readonly hangUps: Prometheus.Counter;
  readonly queueWait: Prometheus.Histogram;
  readonly upstreamDuration: Prometheus.Histogram;
  readonly contentType: string;
  render(limiter: Snapshot, bufferedBytes: number): Promise<string>;
}

const PREFIX = "routecord_proxy_";
const SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

/** `undefined` where the optional client is not installed. */
export async function loadMetrics(): Promise<Metrics | undefined> {
  try {
    return createMetrics(await import("prom-client"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND") return undefined;
    throw error;
  }
}

function createMetrics(client: typeof Prometheus): Metrics {
  const registry = new client.Registry();
  client.collectDefaultMetrics({ register: registry });
  const named = (name: string, help: string) => ({
    name: PREFIX + name,
    help,
    registers: [registry],
  });
  const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]) =>
    new client.Counter({ ...named(`${name}_total`, help), labelNames });
  const histogram = (name: string, help: string) =>
    new client.Histogram({ ...named(`${name}_seconds`, help), buckets: SECONDS });
  const gauge = (name: string, help: string) => new client.Gauge(named(name, help));

  const waiting = gauge("waiting_requests", "Requests that wait in the limiter.");
  const inFlight = gauge("in_flight_requests", "Requests that wait for the upstream's answer.");
  const invalid = gauge("invalid_requests", "401s, 403s and 429s of the last ten minutes.");
  const buffered = gauge("buffered_bytes", "Bytes held for bodies and answers.");
  return {
    requests: counter("requests", "Answers given to callers.", "route", "status"),
    errors: counter("errors", "Answers that the proxy made itself.", "why"),
    rateLimits: counter("upstream_429s", "429s from upstream, retried or not.", "route", "scope"),
    notices: counter("notices", "Notices from the limiter.", "type"),
    merged: counter("merged", "Requests that another one served.", "type"),
    hangUps: counter("hang_ups", "Requests whose caller left before the answer."),
    queueWait: histogram("queue_wait", "How long each attempt waited for its turn."),
    upstreamDuration: histogram("upstream_duration", "How long each answer took."),
    contentType: registry.contentType,
    render(limiter, bufferedBytes) {
      waiting.set(limiter.waiting);
      inFlight.set(limiter.inFlight);
      invalid.set(limiter.invalidRequests);
      buffered.set(bufferedBytes);
      return registry.metrics();
    },
  };
}
