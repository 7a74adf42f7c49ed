import type { Answer, Flight } from "../http/transport.ts";
import type { Outcome } from "../limiter/core/protocol.ts";
import { credentialsOf } from "../routing/credentials.ts";
import { discordError } from "./discord-error.ts";
import { RateLimitError, RoutecordError } from "../errors/errors.ts";
import { Exchange, type Outgoing, type Sender } from "./exchange.ts";
import { redact } from "./redact.ts";
import type { Buffering } from "./upload.ts";

/** An exchange that settles a promise with Discord's answer, decoded. */
export class Call extends Exchange {
  #resolve: ((value: unknown) => void) | undefined;

  constructor(sender: Sender, outgoing: Outgoing, resolve: (value: unknown) => void) {
    super(sender, outgoing);
    this.#resolve = resolve;
  }

  protected decode(answer: Answer): unknown {
    const { result } = this.compiled.wire;
    // A 200 that announces JSON and holds nothing was cut short.
    if (answer.bytes.length === 0 && (answer.status !== 200 || !typeOf(answer).includes("json"))) {
      return result === "list" ? [] : result === "text" && answer.status === 200 ? "" : undefined;
    }
    if (result === "bytes" || result === "text") {
      const type = typeOf(answer);
      if (!type.includes("json")) {
        // A copy, as the transport's bytes may be a view of a larger buffer.
        const isText = result === "text" || type.startsWith("text/");
        return isText ? answer.text() : new Uint8Array(answer.bytes);
      }
    }
    try {
      const value: unknown = JSON.parse(answer.text());
      return result === "list" ? (value ?? []) : value;
    } catch {
      // The parser's own message quotes the body, which can hold a new token.
      throw new Error(`the ${answer.status} answer is not valid JSON`);
    }
  }

  protected refute(answer: Answer, outcome: Outcome): Error {
    const { key } = this.compiled;
    if (outcome.type === "throttled") {
      const scope = outcome.cloudflare ? "cloudflare" : outcome.scope;
      return new RateLimitError(key, outcome.retryAfterMs, scope);
    }
    return discordError(key, answer.status, redact(answer.text(), this.secrets()));
  }

  protected onResult(value: unknown): void {
    this.#resolve?.(value);
    // The scheduler's tables hold a finished call a while longer, and it must not hold its answer.
    this.#resolve = undefined;
  }

  protected onError(error: unknown): void {
    this.onResult(rejectWithCallersStack(error));
  }
}

function typeOf(answer: Answer): string {
  return answer.headers.get("content-type") ?? "";
}

/**
 * V8 finds the functions that await a promise only from inside that promise's own chain, so the
 * stack is taken here, once the call's promise has adopted this one. A success pays nothing.
 */
async function rejectWithCallersStack(error: unknown): Promise<never> {
  await Promise.resolve().then();
  if (error instanceof RoutecordError) Error.captureStackTrace?.(error);
  throw error;
}

/** What a call must wait for once the limiter lets it go. */
export interface Late {
  readonly buffering: Buffering | undefined;
  readonly bearer: (() => unknown) | undefined;
}

/** A call that takes its place in the queue before its body or its token is known. */
export class LateCall extends Call {
  readonly #late: Late;

  constructor(sender: Sender, outgoing: Outgoing, resolve: (value: unknown) => void, late: Late) {
    super(sender, outgoing, resolve);
    this.#late = late;
    late.buffering?.body.catch((error: unknown) => this.abort(error));
  }

  protected override launch(): Flight {
    const { buffering, bearer } = this.#late;
    let inner: Flight | undefined;
    let cancelled = false;
    const prepare = async (): Promise<void> => {
      if (buffering) this.body = await buffering.body;
      if (bearer && !cancelled) {
        const { authorization = "" } = credentialsOf(await bearer(), "Bearer");
        if (!cancelled) this.headers = { ...this.headers, authorization };
      }
      if (!cancelled) inner = super.launch();
    };
    prepare().catch((error: unknown) => cancelled || this.abort(error));
    return {
      get reach() {
        return inner?.reach ?? "unsent";
      },
      get head() {
        return inner?.head;
      },
      get progressAtMs() {
        return Math.max(inner?.progressAtMs ?? 0, buffering?.progressAtMs ?? 0);
      },
      cancel() {
        cancelled = true;
        inner?.cancel();
      },
    };
  }

  protected override onError(error: unknown): void {
    if (this.#late.buffering) this.#late.buffering.stopped = true;
    super.onError(error);
  }
}
