import type { TextReader } from "./text-source.ts";

/** Reads a source while its text is being written, so that the writer always has the latest. */
export class TextBuffer {
  /** What has come and has not been dropped. */
  text = "";
  /** Set once no more will come. It has `error` if the source failed or was stopped. */
  end: { error?: unknown } | undefined;
  readonly #reader: TextReader;
  readonly #capacity: number;
  #change = Promise.withResolvers<void>();

  /** Reading pauses while `capacity` characters are held. */
  constructor(reader: TextReader, capacity: number) {
    this.#reader = reader;
    this.#capacity = capacity;
    this.#fill().catch((error: unknown) => this.stop(error));
  }

  /** Resolves at the next change of `text` or `end`. */
  changed(): Promise<void> {
    return this.#change.promise;
  }

  drop(length: number): void {
    this.text = this.text.slice(length);
    this.#notify();
  }

  /** Keeps what has come, and cancels the rest. */
  stop(error: unknown): void {
    if (this.end) return;
    this.end = { error };
    this.#reader.cancel();
    this.#notify();
  }

  async #fill(): Promise<void> {
    while (!this.end) {
      if (this.text.length >= this.#capacity) {
        await this.changed();
        continue;
      }
      const piece = await this.#reader.read();
      if (this.end) return;
      if (piece === undefined) this.end = {};
      else this.text += piece;
      this.#notify();
    }
  }

  #notify(): void {
    this.#change.resolve();
    this.#change = Promise.withResolvers();
  }
}
