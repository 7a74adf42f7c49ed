/** A body that can be sent any number of times. Blobs are read as they go out. */
export type Body = string | readonly (Uint8Array | Blob)[];

export interface HttpRequest {
  readonly origin: string;
  readonly method: string;
  /** With the query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Body | undefined;
  /** It may go on a stale connection: one that has idled for so long that it may be dead. */
  readonly mayUseStale?: boolean | undefined;
  /** Told how much of the answer is held, as it arrives. */
  readonly onAnswerBytes?: ((totalBytes: number) => void) | undefined;
}

/** As much of `Headers` as is needed. Names are in lower case. */
export interface HeaderList {
  get(name: string): string | null;
  forEach(visit: (value: string, name: string) => void): void;
}

export interface Head {
  readonly status: number;
  readonly statusText: string;
  readonly headers: HeaderList;
}

export interface RawResponse extends Head {
  /** Whole and no longer compressed, whatever the headers say of its length and encoding. */
  readonly bytes: Uint8Array;
  /** The bytes as UTF-8. */
  text(): string;
  /** From the write on a connected socket to the headers, where that could be timed. */
  readonly roundTripMs?: number | undefined;
}

/** How far a request got. Only one that was `sent` can have been applied. */
export type Reach = "unsent" | "partial" | "sent";

/** One request on its way. */
export interface Attempt {
  /** Need not settle after `cancel`. */
  readonly response: Promise<RawResponse>;
  readonly reach: Reach;
  /** Set once the status and headers are in, even if the body then fails. */
  readonly head?: Head | undefined;
  /** Until when, on `performance.now()`, an upload is known to be healthy. 0 for no upload. */
  readonly progressAtMs: number;
  /** Set if it is on a stale connection. It closes the idle ones, which may be dead as well. */
  readonly stale?: { closeIdle(): void } | undefined;
  /** A second copy of the request has left too. */
  readonly wasCopied?: boolean | undefined;
  cancel(): void;
  /** Lets the process end while it is out. False, or missing, where the socket is not ours. */
  unref?(): boolean;
}

/**
 * Sends one request. It follows no redirect and makes no retry. `onWritten` is called once the
 * request is known to be wholly written, and never after the attempt has ended.
 */
export type Transport = (request: HttpRequest, onWritten: () => void) => Attempt;

/** Something that the caller gave cannot be used, so sending again would not help. */
export class UnsendableRequest extends Error {
  readonly argument: string;

  constructor(argument: string, problem: string) {
    super(problem);
    this.argument = argument;
  }
}

export function unreadableFile(): UnsendableRequest {
  return new UnsendableRequest("files", "cannot be read; one may have changed on disk");
}

/** A body above this size is an upload: it goes out in pieces, and its progress is watched. */
export const PIECE_BYTES = 256 * 1024;

/** Hundreds of times Discord's largest answer. */
export const MAX_ANSWER_BYTES = 128 * 1024 * 1024;

export const ANSWER_TOO_LARGE = "the answer is larger than 128 MiB";

/** In bytes, or for a string in characters. */
export function sizeOf(body: Body): number {
  if (typeof body === "string") return body.length;
  return body.reduce((sum, part) => sum + (part instanceof Blob ? part.size : part.length), 0);
}
