import type { IncomingMessage } from "node:http";
import { type Budget, HeldBytes } from "./held-bytes.ts";
import { BODY_STALLED, bodyTooLarge, BUFFER_FULL, type Reply } from "./replies.ts";
import type { ProxySettings } from "./settings.ts";

/** Smaller chunks are joined, since each would weigh many times what it is counted at. */
const SMALL_CHUNK_BYTES = 4096;

/** Collects one request's body, so that every attempt can send it whole. */
export class BodyReader {
  readonly #settings: ProxySettings;
  readonly #held: HeldBytes;
  #chunks: Buffer[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(budget: Budget) {
    this.#settings = budget.settings;
    this.#held = new HeldBytes(budget);
  }

  get chunks(): readonly Buffer[] {
    return this.#chunks;
  }

  /** Why a body of this size cannot be taken now. A size that is only announced takes no room. */
  refusalOf(size: number): Reply | undefined {
    const { maxBodyBytes } = this.#settings;
    if (size > maxBodyBytes) return bodyTooLarge(maxBodyBytes);
    return this.#held.fits(size) ? undefined : BUFFER_FULL;
  }

  /** `done` is called once, with the refusal if there is one, and never after `release`. */
  read(request: IncomingMessage, done: (refusal?: Reply) => void): void {
    const finish = (refusal?: Reply): void => {
      if (this.#stop()) done(refusal);
    };
    this.#timer = setTimeout(finish, this.#settings.timeoutMs, BODY_STALLED);
    request.on("end", finish).on("data", (chunk: Buffer) => {
      // The rest of a refused body is read and dropped, or its sender might never see the answer.
      if (!this.#timer) return;
      const refusal = this.#append(chunk);
      if (refusal) finish(refusal);
      else this.#timer.refresh();
    });
  }

  release(): void {
    this.#stop();
    this.#held.resize(0);
    this.#chunks = [];
  }

  #append(chunk: Buffer): Reply | undefined {
    const size = this.#held.size + chunk.length;
    const refusal = this.refusalOf(size);
    if (refusal) return refusal;
    this.#held.resize(size);
    const chunks = this.#chunks;
    const joins = (chunks.at(-1)?.length ?? Infinity) + chunk.length <= SMALL_CHUNK_BYTES;
    chunks.push(joins ? Buffer.concat([chunks.pop()!, chunk]) : chunk);
    return undefined;
  }

  /** False if it had stopped already. */
  #stop(): boolean {
    const timer = this.#timer;
    clearTimeout(timer);
    this.#timer = undefined;
    return timer !== undefined;
  }
}
