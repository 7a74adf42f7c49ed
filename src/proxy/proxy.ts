import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, Server as NetServer } from "node:net";
import { OpenCalls } from "../client/calls/open-calls.ts";
import { Rejections } from "../client/responses/rejections.ts";
import { undiciTransport } from "../http/undici-transport.ts";
import { memoryStore } from "../limiter/memory-store.ts";
import { ANONYMOUS } from "../routing/credentials.ts";
import { BodyOrder } from "./body-order.ts";
import { checkStore } from "./check-store.ts";
import { BASE_PATH } from "./destination.ts";
import { loadMetrics, type Metrics, NO_METRICS } from "./metrics.ts";
import { Monitor } from "./monitor.ts";
import { OpenSockets } from "./open-sockets.ts";
import { type ProxyContext, ProxyRequest } from "./proxy-request.ts";
import { DEFAULT_SETTINGS, type ProxySettings } from "./settings.ts";

export interface Proxy {
  readonly origin: string;
  /**
   * Takes no new connection, and resolves once the requests it has are answered. When `deadline`
   * aborts, those that are left get an error.
   */
  close(deadline: AbortSignal): Promise<void>;
}

/** Longer than clients and load balancers keep theirs, so that no write meets a closing socket. */
const KEEP_ALIVE_MS = 120_000;
/** For the last errors to reach their callers. */
const LAST_REPLY_MS = 1000;
const OWN_PAGE = /^\/(healthz?|metrics)(?:\?|$)/;

export async function startProxy(given: Partial<ProxySettings>): Promise<Proxy> {
  const settings = { ...DEFAULT_SETTINGS, ...given };
  const { store = memoryStore(), log } = settings;
  const { origin, host: upstreamHost } = new URL(settings.upstream);
  const metrics = await loadMetrics();
  if (!metrics) log(NO_METRICS);
  // Under a client's base URL, so that clients on the same store share limits with the proxy.
  const membership = store.join(origin + BASE_PATH, ANONYMOUS.identity, settings.limits);
  const monitor = new Monitor(metrics, log);
  const context: ProxyContext = {
    calls: new OpenCalls(membership.scheduler),
    transport: undiciTransport(settings.dispatcher),
    origin,
    basePath: "",
    onEvent: (event) => monitor.onEvent(event),
    settings,
    upstreamHost,
    queueing: { limits: membership.limits, maxWaitMs: settings.maxWaitMs },
    bufferedBytes: 0,
    bodyOrder: new BodyOrder(),
    sockets: new OpenSockets(),
    rejections: new Rejections(),
    monitor,
  };

  const serve =
    (awaitsContinue: boolean) => (request: IncomingMessage, response: ServerResponse) => {
      const page = OWN_PAGE.exec(request.url!)?.[1];
      if (!page) new ProxyRequest(context, request, response).begin(awaitsContinue);
      else if (page === "metrics")
        serveMetrics(context, metrics, response).catch(() => response.destroy());
      else response.setHeader("content-type", "application/json").end('{"status":"ok"}');
    };
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, serve(false))
    .on("checkContinue", serve(true))
    .on("connection", (socket) => context.sockets.connect(socket));
  try {
    await checkStore(context.calls.scheduler);
    await once(
      server.listen({ host: settings.host, port: settings.port, backlog: 4096 }),
      "listening",
    );
  } catch (error) {
    await membership.leave();
    throw error;
  }
  // Such as running out of file descriptors, which passes.
  server.on("error", ({ message }) => log(`Could not accept a connection: ${message}`));

  function shutDown(): void {
    context.calls.close();
    context.sockets.shutDown();
    setTimeout(() => server.closeAllConnections(), LAST_REPLY_MS).unref();
  }

  async function close(deadline: AbortSignal): Promise<void> {
    // The HTTP server's own close would drop answers that are still being read.
    NetServer.prototype.close.call(server);
    const drained = context.sockets.drain();
    if (deadline.aborted) shutDown();
    else deadline.addEventListener("abort", shutDown);
    await drained;
    deadline.removeEventListener("abort", shutDown);
    context.calls.close();
    server.close();
    await membership.leave();
  }

  const { address, port, family } = server.address() as AddressInfo;
  return { origin: `http://${family === "IPv6" ? `[${address}]` : address}:${port}`, close };
}

async function serveMetrics(
  context: ProxyContext,
  metrics: Metrics | undefined,
  response: ServerResponse,
): Promise<void> {
  const text = await metrics?.render(context.calls.scheduler.inspect(), context.bufferedBytes);
  response.writeHead(metrics ? 200 : 501, { "content-type": metrics?.contentType ?? "text/plain" });
  response.end(text ?? NO_METRICS);
}
