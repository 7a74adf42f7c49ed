import type { Body, RawResponse, Transport } from "../../http/transport.ts";
import type { LimitedRoute } from "../../limiter/core/protocol/protocol.ts";
import type { CompiledEndpoint } from "../../routing/compile.ts";
import type { AttemptResult } from "../responses/attempt-result.ts";
import type { Repeat, Step } from "../responses/retry.ts";
import type { Buffering } from "../uploads/buffering.ts";
import type { CallControl } from "./call-control.ts";
import type { EventListener } from "./events.ts";
import type { OpenCalls } from "./open-calls.ts";

/**
 * What the calls of one client, or of one proxy, have in common. To send one call elsewhere, or by
 * other means, pass `send` a copy with another `origin` or `transport`.
 */
export interface SendContext {
  readonly calls: OpenCalls;
  readonly transport: Transport;
  readonly origin: string;
  /** Goes before each request's path. */
  readonly basePath: string;
  /** The very object that most of a client's reads are sent with. */
  readonly headers?: PreparedRequest["headers"];
  /** Where the origin may be `routecord proxy`: whether an answer has shown that it is. */
  readonly proxy?: { isKnown: boolean } | undefined;
  readonly onEvent?: EventListener | undefined;
}

/** One encoded request, and how to send it. */
export interface PreparedRequest<Result = unknown> {
  readonly compiled: CompiledEndpoint;
  readonly route: LimitedRoute;
  /** With the query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Body | undefined;
  readonly repeat: Repeat;
  /** It is sent again even where `repeat` says that this can double it. */
  readonly repeatWrites?: boolean | undefined;
  /** False sends it whatever other calls there are. */
  readonly merge?: boolean | undefined;
  readonly maxAgeMs?: number | undefined;
  readonly retries: number;
  readonly rateLimitRetries?: number | undefined;
  readonly timeoutMs: number;
  /**
   * Reads a success. Throwing marks its body as broken, like one that was cut short. Without it,
   * `send` resolves to the last `RawResponse`, of any status, and waits out no 202.
   */
  readonly parse?: ((response: RawResponse, compiled: CompiledEndpoint) => Result) | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Takes the place of `body` while its streams are read. */
  readonly buffering?: Buffering | undefined;
  /** Asked for the token as each attempt leaves. */
  readonly bearer?: (() => unknown) | undefined;
  /**
   * Limits follow this request's token: its identity once that is known, to replace the route's.
   * Such writes to one resource are queued in the order of their calls.
   */
  readonly pendingIdentity?: Promise<string> | undefined;
  /** Overrides the method of `compiled`, as HEAD does GET's. */
  readonly method?: string | undefined;
  /** As on `HttpRequest`. */
  readonly onAnswerBytes?: ((totalBytes: number) => void) | undefined;
  /** Sees each attempt once the limiter has. Throwing, or rejecting, ends the call with that. */
  readonly onAttempt?: ((attempt: AttemptResult, next: Step) => unknown) | undefined;
  /** It was made before any drain began, and `OpenCalls.hold` has kept its place since. */
  readonly isHeld?: boolean | undefined;
  /** For a caller that cancels by other means than a signal. */
  readonly control?: CallControl | undefined;
}
