import type { IncomingMessage } from "node:http";
import { BODY_STALLED, bodyTooLarge, BUFFER_FULL, type Reply } from "./replies.ts";
import type { ProxySettings } from "./settings.ts";

/** The bytes that one proxy holds for all its callers. */
export interface Budget {
  readonly settings: ProxySettings;
  bufferedBytes: number;
}

/** Collects one request's body, so that every attempt can send it whole. */
export class BodyReader {
  readonly #budget: Budget;
  /** One buffer, since a list of tiny chunks would weigh many times what it is counted at. */
  #buffer: Buffer | undefined;
  #size = 0;
  #reserved = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  get bytes(): Buffer | undefined {
    const buffer = this.#buffer;
    return buffer?.length === this.#size ? buffer : buffer?.subarray(0, this.#size);
  }

  /** Makes room for a body of this size, or says why there is none. */
  reserve(size: number): Reply | undefined {
    const budget = this.#budget;
    const { maxBodyBytes, maxBufferedBytes } = budget.settings;
    if (size > maxBodyBytes) return bodyTooLarge(maxBodyBytes);
    const wanted = Math.min(Math.max(size, 2 * this.#reserved), maxBodyBytes);
    if (budget.bufferedBytes + wanted - this.#reserved > maxBufferedBytes) return BUFFER_FULL;
    budget.bufferedBytes += wanted - this.#reserved;
    this.#reserved = wanted;
    return undefined;
  }

  /** `done` is called once, with the refusal if there is one, and never after `release`. */
  read(request: IncomingMessage, done: (refusal?: Reply) => void): void {
    const finish = (refusal?: Reply): void => {
      if (this.#stop()) done(refusal);
    };
    this.#timer = setTimeout(finish, this.#budget.settings.timeoutMs, BODY_STALLED);
    request.on("end", finish).on("data", (chunk: Buffer) => {
      // The rest of a refused body is read and dropped, or its sender might never see the answer.
      if (!this.#timer) return;
      const size = this.#size + chunk.length;
      const refusal = size > this.#reserved ? this.reserve(size) : undefined;
      if (refusal) return finish(refusal);
      this.#append(chunk, size);
      this.#timer.refresh();
    });
  }

  release(): void {
    this.#stop();
    this.#budget.bufferedBytes -= this.#reserved;
    this.#reserved = 0;
    this.#buffer = undefined;
  }

  #append(chunk: Buffer, size: number): void {
    let buffer = this.#buffer ?? chunk;
    if (buffer.length < size) {
      buffer = Buffer.allocUnsafe(this.#reserved);
      this.#buffer?.copy(buffer, 0, 0, this.#size);
    }
    if (buffer !== chunk) chunk.copy(buffer, this.#size);
    this.#buffer = buffer;
    this.#size = size;
  }

  /** False if it had stopped already. */
  #stop(): boolean {
    const timer = this.#timer;
    clearTimeout(timer);
    this.#timer = undefined;
    return timer !== undefined;
  }
}
