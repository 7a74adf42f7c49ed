import type { IncomingMessage, ServerResponse } from "node:http";
import type { RawResponse } from "../http/transport.ts";
import type { LimitedRoute } from "../limiter/core/protocol.ts";
import { jsonOrText } from "../client/discord-error.ts";
import { readsBody } from "../routing/lanes.ts";
import { limitedRoute, type Queueing } from "../routing/limited-route.ts";
import type { OrderedRequest, BodyOrder } from "./body-order.ts";
import { BodyReader, type Budget } from "./body.ts";
import type { OpenSockets } from "./open-sockets.ts";
import { locate, type Located, upstreamPath } from "./destination.ts";
import { credentialsBehind, forwardedHeaders, returnedHeaders } from "./headers.ts";
import { UNINDEXED } from "./monitor.ts";
import { forward, type Forwarding, type Upstream } from "./forward.ts";
import { BAD_TARGET, renderReply, type Reply, SHUTTING_DOWN } from "./replies.ts";

/** What all requests to one proxy share. */
export interface ProxyContext extends Upstream, Budget {
  readonly upstreamHost: string;
  readonly queueing: Queueing;
  readonly bodyOrder: BodyOrder;
  readonly sockets: OpenSockets;
}

/** What a request's head says. */
interface RequestHead {
  readonly path: string;
  readonly target: Located;
  readonly headers: Record<string, string>;
  readonly route: LimitedRoute;
}

/** One caller's request, from its head to the last byte of its answer. */
export class ProxyRequest implements OrderedRequest {
  ready = false;
  behind: OrderedRequest | undefined;
  label = UNINDEXED;
  readonly #context: ProxyContext;
  readonly #request: IncomingMessage;
  readonly #response: ServerResponse;
  readonly #body: BodyReader;
  #head: RequestHead | undefined;
  #lane: string | undefined;
  #forwarding: Forwarding | undefined;
  #state: "open" | "hung_up" | "answered" | "over" = "open";
  /** Of an answer that the socket did not take at once. */
  #unreadBytes = 0;

  constructor(context: ProxyContext, request: IncomingMessage, response: ServerResponse) {
    this.#context = context;
    this.#request = request;
    this.#response = response;
    this.#body = new BodyReader(context);
  }

  /** `awaitsContinue`: the caller sends its body only once told to. */
  begin(awaitsContinue: boolean): void {
    const context = this.#context;
    const request = this.#request;
    context.sockets.add(request.socket, this);
    const path = upstreamPath(request.url!, context.upstreamHost);
    if (!path) return this.refuse(BAD_TARGET);
    const target = locate(request.method!, path);
    if (target.indexed) this.label = target.compiled.key;
    const length = Number(request.headers["content-length"] ?? 0);
    const refusal = this.#body.reserve(length);
    if (refusal) return this.refuse(refusal);

    const headers = forwardedHeaders(request);
    const route = this.#limit(target, headers, undefined);
    this.#head = { path, target, headers, route };
    if (route.lane !== undefined) {
      context.bodyOrder.join((this.#lane = `${route.identity} ${route.lane}`), this);
    }
    if (awaitsContinue) this.#response.writeContinue();
    if (length === 0 && !request.headers["transfer-encoding"]) return this.#arrive();
    this.#body.read(request, (late) => (late ? this.refuse(late) : this.#arrive()));
  }

  proceed(): void {
    if (this.#state !== "open") return;
    const { path, target, headers } = this.#head!;
    let { route } = this.#head!;
    const { compiled } = target;
    const { bytes } = this.#body;
    const method = this.#request.method!;
    if (bytes && readsBody(compiled)) {
      route = this.#limit(target, headers, jsonOrText(bytes.toString()));
    }
    // An edit that uploads may add its files a second time.
    const appends = method === "PATCH" && /^multipart\//i.test(headers["content-type"] ?? "");
    const repeat = compiled.idempotent && !appends ? "always" : "never";
    const { retries, timeoutMs } = this.#context.settings;
    const body = bytes && [bytes];
    const request = {
      compiled,
      route,
      method,
      path,
      headers,
      body,
      repeat,
      retries,
      timeoutMs,
    } as const;
    this.#forwarding = forward(this.#context, request, this);
  }

  pass(answer: RawResponse): void {
    if (this.#state !== "open") return this.#end();
    const { status, bytes } = answer;
    const headers = returnedHeaders(answer);
    const isBodiless = this.#request.method === "HEAD" || status === 304;
    const length = isBodiless ? answer.headers.get("content-length") : String(bytes.length);
    if (length !== null && status !== 204) headers.push("content-length", length);
    this.#context.monitor.passed(this.label, status);
    this.#send(status, headers, bytes);
  }

  refuse(reply: Reply): void {
    if (this.#state !== "open") return this.#end();
    const [headers, bytes] = renderReply(reply);
    headers.push("content-length", String(bytes.length));
    this.#context.monitor.refused(this.label, reply);
    this.#send(reply.status, headers, bytes);
  }

  /** The caller's connection has closed. */
  hangUp(): void {
    if (this.#state !== "open") return this.#end();
    this.#state = "hung_up";
    this.#context.monitor.hungUp();
    if (this.#forwarding) this.#forwarding.hangUp();
    else this.#end();
  }

  /** The proxy will wait no longer. A request that was forwarded is ended with the open calls. */
  shutDown(): void {
    if (!this.#forwarding && this.#state === "open") this.refuse(SHUTTING_DOWN);
  }

  #limit(target: Located, headers: RequestHead["headers"], body: unknown): LimitedRoute {
    const caller = credentialsBehind(headers.authorization, target.compiled.route);
    return limitedRoute(target, body, caller, this.#context.queueing);
  }

  #arrive(): void {
    if (this.ready) return;
    this.ready = true;
    if (this.#lane === undefined) this.proceed();
    else this.#context.bodyOrder.advance(this.#lane);
  }

  #send(status: number, headers: string[], bytes: Uint8Array): void {
    const context = this.#context;
    const response = this.#response;
    this.#state = "answered";
    if (context.sockets.isLast(this.#request.socket)) response.shouldKeepAlive = false;
    response.writeHead(status, headers).end(bytes);
    if (response.writableLength === 0) return this.#end();
    this.#body.release();
    this.#arrive();
    context.bufferedBytes += this.#unreadBytes = bytes.length;
    // With no listener for it, the timeout closes the socket.
    response.setTimeout(context.settings.timeoutMs).on("finish", () => this.#end());
  }

  #end(): void {
    if (this.#state === "over") return;
    this.#state = "over";
    this.#body.release();
    this.#context.bufferedBytes -= this.#unreadBytes;
    this.#arrive();
    this.#context.sockets.delete(this.#request.socket, this);
  }
}
