import type { IncomingMessage, ServerResponse } from "node:http";
import { countsInMs } from "../client/responses/old-versions.ts";
import { MAX_QUEUE_HEADER } from "../client/sending/proxy-answers.ts";
import type { RawResponse } from "../http/transport.ts";
import type { Queueing } from "../routing/limited-route.ts";
import type { BodyOrder, Place } from "./body-order.ts";
import { BodyReader } from "./body.ts";
import { claimsOf } from "./claims.ts";
import { upstreamPath } from "./destination.ts";
import { Forwarding, type Recipient, type Upstream } from "./forward.ts";
import { returnedHeaders } from "./headers.ts";
import { type Budget, HeldBytes } from "./held-bytes.ts";
import { UNINDEXED } from "./monitor.ts";
import type { OpenSockets } from "./open-sockets.ts";
import {
  BAD_TARGET,
  BUFFER_FULL,
  renderReply,
  type Reply,
  SHUTTING_DOWN,
  STILL_QUEUED,
} from "./replies.ts";
import { RequestHead } from "./request-head.ts";

/** What all requests to one proxy share. */
export interface ProxyContext extends Upstream, Budget {
  readonly upstreamHost: string;
  readonly queueing: Queueing;
  readonly bodyOrder: BodyOrder;
  readonly sockets: OpenSockets;
}

/** One caller's request, from its head to the last byte of its answer. */
export class ProxyRequest implements Recipient {
  label = UNINDEXED;
  readonly #context: ProxyContext;
  readonly #request: IncomingMessage;
  readonly #response: ServerResponse;
  readonly #body: BodyReader;
  /** From its first byte until the caller's socket has taken its last. */
  readonly #answer: HeldBytes;
  #head: RequestHead | undefined;
  #place: Place | undefined;
  #queueTimer: NodeJS.Timeout | undefined;
  #forwarding: Forwarding | undefined;
  #state: "open" | "hung_up" | "answered" | "over" = "open";

  constructor(context: ProxyContext, request: IncomingMessage, response: ServerResponse) {
    this.#context = context;
    this.#request = request;
    this.#response = response;
    this.#body = new BodyReader(context);
    this.#answer = new HeldBytes(context);
  }

  /** `awaitsContinue`: the caller sends its body only once told to. */
  begin(awaitsContinue: boolean): void {
    const context = this.#context;
    const request = this.#request;
    context.sockets.add(request.socket, this);
    const path = upstreamPath(request.url!, context.upstreamHost);
    if (!path) return this.refuse(BAD_TARGET);
    const head = (this.#head = new RequestHead(request, path, context.settings, context.queueing));
    if (head.target.indexed) this.label = head.target.compiled.key;
    const length = Number(request.headers["content-length"] ?? 0);
    const refusal = this.#body.refusalOf(length);
    if (refusal) return this.refuse(refusal);

    const claims = head.claims();
    if (claims.length > 0) this.#place = context.bodyOrder.join(claims);
    if (awaitsContinue) this.#response.writeContinue();
    if (length === 0 && !request.headers["transfer-encoding"]) return this.#enqueue(head);
    this.#body.read(request, (late) => (late ? this.refuse(late) : this.#enqueue(head)));
  }

  receiving(bytes: number): void {
    if (this.#state === "over") return;
    // Not from inside the parser that reads the answer, which cannot be stopped there.
    if (!this.#holdAnswer(bytes)) queueMicrotask(() => this.#forwarding!.abort(BUFFER_FULL));
  }

  pass(answer: RawResponse): void {
    if (this.#state !== "open") return this.#end();
    const { status, bytes } = answer;
    // It may have grown in being decompressed.
    if (!this.#holdAnswer(bytes.length)) return this.refuse(BUFFER_FULL);
    const headers = returnedHeaders(answer);
    const isBodiless = this.#request.method === "HEAD" || status === 304;
    const length = isBodiless ? answer.headers.get("content-length") : String(bytes.length);
    if (length !== null && status !== 204) headers.push("content-length", length);
    this.#context.monitor.passed(this.label, status);
    this.#send(status, headers, bytes);
  }

  refuse(reply: Reply): void {
    if (this.#state !== "open") return this.#end();
    const [headers, bytes] = renderReply(reply, countsInMs(this.#head?.path ?? ""));
    headers.push("content-length", String(bytes.length));
    this.#answer.resize(bytes.length);
    this.#context.monitor.refused(this.label, reply);
    this.#send(reply.status, headers, bytes);
  }

  /** The caller's connection has closed. */
  hangUp(): void {
    if (this.#state !== "open") return this.#end();
    this.#state = "hung_up";
    this.#context.monitor.hungUp();
    // Its request may run on, but a shutdown does not wait for that.
    this.#context.sockets.delete(this.#request.socket, this);
    if (this.#forwarding) this.#forwarding.hangUp();
    else this.#end();
  }

  /** The proxy will wait no longer. A request that was forwarded is ended with the open calls. */
  shutDown(): void {
    if (!this.#forwarding && this.#state === "open") this.refuse(SHUTTING_DOWN);
  }

  /** The body is in. */
  #enqueue(head: RequestHead): void {
    const context = this.#context;
    const prepared = head.prepare(this.#body.chunks);
    const proceed = (): void => void (this.#forwarding = new Forwarding(context, prepared, this));
    this.#queueTimer = setTimeout(ProxyRequest.#handBack, head.maxQueueMs, this);
    if (this.#place) context.bodyOrder.arrive(this.#place, claimsOf(prepared.route), proceed);
    else proceed();
  }

  static #handBack(this: void, request: ProxyRequest): void {
    if (request.#forwarding) request.#forwarding.handBack();
    else request.refuse(STILL_QUEUED);
  }

  /** False if there is no room for it. A write's answer is always held: it cannot be had again. */
  #holdAnswer(bytes: number): boolean {
    const fits = this.#request.method !== "GET" || this.#answer.fits(bytes);
    this.#answer.resize(bytes);
    return fits;
  }

  #send(status: number, headers: string[], bytes: Uint8Array): void {
    const context = this.#context;
    const response = this.#response;
    this.#state = "answered";
    if (this.#head && MAX_QUEUE_HEADER in this.#request.headers) {
      headers.push(MAX_QUEUE_HEADER, String(this.#head.maxQueueMs));
    }
    if (context.sockets.isLast(this.#request.socket)) response.shouldKeepAlive = false;
    response.writeHead(status, headers).end(bytes);
    if (response.writableLength === 0) return this.#end();
    this.#releaseRequest();
    // With no listener for it, the timeout closes the socket.
    response.setTimeout(context.settings.timeoutMs).on("finish", () => this.#end());
  }

  #releaseRequest(): void {
    clearTimeout(this.#queueTimer);
    this.#body.release();
    if (this.#place) this.#context.bodyOrder.leave(this.#place);
  }

  #end(): void {
    if (this.#state === "over") return;
    const hasHungUp = this.#state === "hung_up";
    this.#state = "over";
    this.#releaseRequest();
    this.#answer.resize(0);
    if (!hasHungUp) this.#context.sockets.delete(this.#request.socket, this);
  }
}
