import { ArgumentError } from "../../errors/errors.ts";
import { encodeMultipart, type FormPart } from "../../http/multipart.ts";
import { chunkBytes } from "../../http/read-stream.ts";
import type { Body } from "../../http/transport.ts";
import { ReadShare, type Urgency } from "./read-budget.ts";
import { ALREADY_READ, type StreamSource, takeStream } from "./stream-source.ts";
import type { FilePart } from "./upload.ts";

const MAX_STREAM_BYTES = 128 * 1024 * 1024;

/** A multipart body whose streams are read into memory, since a retry could not read them again. */
export class Buffering {
  readonly body: Promise<Body>;
  isWhole = false;
  /** On `performance.now()`, as is the next. */
  progressAtMs = 0;
  firstTurnAtMs: number | undefined;
  readonly #route: string;
  readonly #share = new ReadShare();
  readonly #unread = new Set<StreamSource>();
  #reject!: (error: unknown) => void;
  #isStopped = false;

  constructor(
    route: string,
    fields: readonly FormPart[],
    files: readonly FilePart[],
    boundary: string,
  ) {
    this.#route = route;
    this.body = new Promise((resolve, reject) => {
      this.#reject = reject;
      Promise.all(files.map((file) => this.#read(file))).then((whole) => {
        this.isWhole = true;
        this.#share.finish();
        resolve(encodeMultipart([...fields, ...whole], boundary));
      }, reject);
    });
    // The call may end before anything awaits its body.
    this.body.catch(() => {});
  }

  /** The call has its turn. Time in which the budget held its streams back is no stall. */
  hurry(urgency: Urgency): void {
    const nowMs = performance.now();
    this.firstTurnAtMs ??= nowMs;
    if (this.#share.raise(urgency) || this.firstTurnAtMs === nowMs) this.progressAtMs = nowMs;
  }

  /** The call is over. Frees its bytes, and closes the streams that it did not finish. */
  stop(): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#share.release();
    for (const source of this.#unread) {
      Promise.resolve()
        .then(() => source.close())
        .catch(() => {});
    }
    if (!this.isWhole) this.#reject(this.#unreadable("files", "its call has already ended"));
  }

  async #read(file: FilePart): Promise<FormPart> {
    if (!file.stream) return file;
    try {
      const source = takeStream(file.stream, (cause) => {
        if (this.#unread.has(source)) this.#reject(this.#unreadable(file.field, cause));
      });
      this.#unread.add(source);
      const content = await this.#collect(source);
      this.#unread.delete(source);
      return { ...file, content };
    } catch (cause) {
      throw this.#unreadable(file.field, cause);
    }
  }

  async #collect(source: StreamSource): Promise<Uint8Array[]> {
    const chunks: Uint8Array[] = [];
    for (let totalBytes = 0; ;) {
      await this.#share.room();
      const { done, value } = await source.next();
      if (this.#isStopped) throw new Error("its call has already ended");
      if (done) break;
      const bytes = chunkBytes(value);
      totalBytes += bytes.length;
      if (totalBytes > MAX_STREAM_BYTES) throw new Error("a stream may hold 128 MiB; pass a Blob");
      this.#share.add(bytes.length);
      this.progressAtMs = performance.now();
      chunks.push(bytes);
    }
    if (chunks.length === 0 && !source.mayBeEmpty) throw new Error(ALREADY_READ);
    return chunks;
  }

  #unreadable(field: string, cause: unknown): Error {
    return new ArgumentError(field, `cannot be read (${String(cause)})`, this.#route, { cause });
  }
}
