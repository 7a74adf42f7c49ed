import { parseArgs } from "node:util";
import { DEFAULT_LIMITS } from "../limiter/core/protocol/limits.ts";
import type { Store } from "../limiter/store.ts";
import { MAX_TIMER_MS } from "../limiter/timers.ts";
import { forwardProxyOf } from "../proxy/forward-proxy.ts";
import { startProxy } from "../proxy/proxy.ts";
import { DEFAULT_SETTINGS as DEFAULTS, MIB, type ProxySettings } from "../proxy/settings.ts";
import { UsageError } from "./usage-error.ts";

/** Container runtimes commonly kill a process 30 s after SIGTERM. */
const DRAIN_MS = 25_000;
/** What one Buffer can hold. */
const MAX_BODY_MB = 4095;

export const usage = `Usage: routecord proxy [options]

Serves Discord's API through the rate limiter, for clients in any language. Point a client's base
URL at http://HOST:PORT/api/v10. Also serves /health and /metrics.

Options:
  --port N               0 takes any free one. Default: ${DEFAULTS.port}
  --host H               Default: ${DEFAULTS.host}
  --upstream URL         An origin. Default: ${DEFAULTS.upstream}
  --redis URL            Share limits with other proxies and clients. Needs ioredis
  --global-per-second N  For each token. Default: ${DEFAULT_LIMITS.globalPerSecond}
  --invalid-budget N     401s, 403s and 429s in ten minutes. Default: ${DEFAULT_LIMITS.invalidBudget}
  --max-pending N        Requests that may wait. Default: ${DEFAULT_LIMITS.maxPending}
  --max-wait-ms N        A longer rate-limit pause is answered with a 429. Default: ${DEFAULTS.maxWaitMs}
  --max-queue-ms N       So is a longer wait in the queue. Default: ${DEFAULTS.maxQueueMs}, or a larger --max-wait-ms
  --timeout-ms N         For one attempt, and for a stalled caller. Default: ${DEFAULTS.timeoutMs}
  --retries N            After a network error or 5xx, where that is safe. Default: ${DEFAULTS.retries}
  --no-merge             Forward every request, even identical reads and edits that later ones replace
  --max-body-mb N        A larger body gets a 413. Default: ${DEFAULTS.maxBodyBytes / MIB}
  --max-buffered-mb N    For all bodies and answers. Default: ${DEFAULTS.maxBufferedBytes / MIB}
  --drain-ms N           How long SIGTERM waits for open requests. Default: ${DRAIN_MS}

Requests go through the forward proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY describe.
Metrics need prom-client: npm install prom-client`;

interface Flags {
  readonly settings: Omit<ProxySettings, "log">;
  readonly redis: string | undefined;
  readonly drainMs: number;
}

export async function run(args: string[]): Promise<number> {
  const { settings, redis, drainMs } = readFlags(args);
  const dispatcher = await forwardProxyOf(process.env);
  const store = redis === undefined ? undefined : await openRedis(redis);
  try {
    const proxy = await startProxy({ ...settings, store, dispatcher });
    const deadline = new AbortController();
    const stopping = untilSignal(() => deadline.abort());
    console.log(`Listening on ${proxy.origin}, forwarding to ${settings.upstream}`);
    await stopping;
    console.log("Draining. A second signal stops at once.");
    setTimeout(() => deadline.abort(), drainMs).unref();
    await proxy.close(deadline.signal);
  } finally {
    await Promise.all([store?.close(), dispatcher?.destroy()]);
  }
  return 0;
}

async function openRedis(url: string): Promise<Store & { close(): Promise<void> }> {
  const { redisStore } = await import("../redis/index.ts");
  return redisStore({ url });
}

/** Resolves at the first SIGTERM or SIGINT. */
function untilSignal(onRepeat: () => void): Promise<void> {
  return new Promise((resolve) => {
    let signals = 0;
    const onSignal = (): void => (signals++ ? onRepeat() : resolve());
    process.on("SIGTERM", onSignal).on("SIGINT", onSignal);
  });
}

export function readFlags(args: string[]): Flags {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    args,
    options: {
      port: text,
      host: text,
      upstream: text,
      redis: text,
      "global-per-second": text,
      "invalid-budget": text,
      "max-pending": text,
      "max-wait-ms": text,
      "max-queue-ms": text,
      "timeout-ms": text,
      retries: text,
      "no-merge": { type: "boolean" },
      "max-body-mb": text,
      "max-buffered-mb": text,
      "drain-ms": text,
    },
  });
  // An unset shell variable must not turn --host into every interface.
  const empty = Object.entries(values).find(([, value]) => String(value).trim() === "");
  if (empty) throw new UsageError(`--${empty[0]} needs a value`);

  function whole(
    flag: keyof typeof values,
    least: number,
    most = MAX_TIMER_MS,
  ): number | undefined {
    if (values[flag] === undefined) return undefined;
    const value = Number(values[flag]);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    throw new UsageError(`--${flag} must be a whole number from ${least} to ${most}`);
  }

  const bodyMb = whole("max-body-mb", 1, MAX_BODY_MB);
  const bufferedMb =
    whole("max-buffered-mb", bodyMb ?? 1) ?? Math.max(DEFAULTS.maxBufferedBytes / MIB, bodyMb ?? 0);
  const maxWaitMs = whole("max-wait-ms", 0) ?? DEFAULTS.maxWaitMs;
  const settings = {
    host: values.host ?? DEFAULTS.host,
    port: whole("port", 0, 65_535) ?? DEFAULTS.port,
    upstream: originOf(values.upstream ?? DEFAULTS.upstream),
    limits: {
      globalPerSecond: whole("global-per-second", 1) ?? DEFAULT_LIMITS.globalPerSecond,
      invalidBudget: whole("invalid-budget", 1) ?? DEFAULT_LIMITS.invalidBudget,
      maxPending: whole("max-pending", 1) ?? DEFAULT_LIMITS.maxPending,
    },
    maxWaitMs,
    maxQueueMs: whole("max-queue-ms", 1) ?? Math.max(DEFAULTS.maxQueueMs, maxWaitMs),
    timeoutMs: whole("timeout-ms", 1) ?? DEFAULTS.timeoutMs,
    merge: !values["no-merge"],
    retries: whole("retries", 0) ?? DEFAULTS.retries,
    maxBodyBytes: (bodyMb ?? Math.min(DEFAULTS.maxBodyBytes / MIB, bufferedMb)) * MIB,
    maxBufferedBytes: bufferedMb * MIB,
  };
  return { settings, redis: values.redis, drainMs: whole("drain-ms", 0) ?? DRAIN_MS };
}

function originOf(url: string): string {
  if (/^https?:\/\/[^/\\?#@]+\/?$/i.test(url) && URL.canParse(url)) return new URL(url).origin;
  throw new UsageError(`--upstream must be an origin with no path, like ${DEFAULTS.upstream}`);
}
