import type { RawResponse } from "../../http/transport.ts";
import type { Answered, AttemptResult } from "./attempt-result.ts";

/** What one client keeps. Each answer counts as its body and this much more. */
const MAX_BYTES = 16 * 2 ** 20;
const BYTES_EACH = 2048;

/** A read with `maxAgeMs`, from its call to its answer. */
export interface AgedRead {
  readonly key: string;
  readonly major: string;
  readonly maxAgeMs: number;
  answer?: Answered;
}

/** The successful answers to a client's reads with `maxAgeMs`. The oldest make room for new ones. */
export class RecentAnswers {
  readonly #kept = new Map<string, AgedRead>();
  /** Those that are kept, and those on their way. A write takes its major's out. */
  readonly #byMajor = new Map<string, Set<AgedRead>>();
  #bytes = 0;

  begin(key: string, major: string, maxAgeMs: number): AgedRead {
    const read = { key, major, maxAgeMs };
    this.#byMajor.getOrInsert(read.major, new Set()).add(read);
    return read;
  }

  find({ key, maxAgeMs }: AgedRead): Answered | undefined {
    const answer = this.#kept.get(key)?.answer;
    return answer && performance.now() - answer.sentAtMs <= maxAgeMs ? answer : undefined;
  }

  /** Keeps a success, unless a write has come since its call or a newer answer is kept. */
  keep(read: AgedRead, attempt: AttemptResult): void {
    const older = this.#kept.get(read.key);
    if (attempt.response?.status !== 200 || !this.#byMajor.get(read.major)?.has(read)) return;
    if (older && older.answer!.sentAtMs >= attempt.sentAtMs) return;
    if (older) this.#drop(older);
    const response = copyOf(attempt.response);
    read.answer = {
      ...(attempt as Answered),
      response,
      value: undefined,
      authorization: undefined,
    };
    this.#kept.set(read.key, read);
    this.#bytes += sizeOf(read);
    if (sizeOf(read) > MAX_BYTES / 2) this.#drop(read);
    while (this.#bytes > MAX_BYTES) this.#drop(this.#kept.values().next().value!);
  }

  end(read: AgedRead): void {
    if (!read.answer) this.#drop(read);
  }

  dropUnder(major: string): void {
    for (const read of this.#byMajor.get(major) ?? []) this.#drop(read);
  }

  #drop(read: AgedRead): void {
    const reads = this.#byMajor.get(read.major);
    if (!reads?.delete(read)) return;
    if (reads.size === 0) this.#byMajor.delete(read.major);
    if (!read.answer) return;
    this.#kept.delete(read.key);
    this.#bytes -= sizeOf(read);
  }
}

const sizeOf = ({ answer }: AgedRead): number => answer!.response.bytes.length + BYTES_EACH;

/** The transport's bytes may be a view of a larger buffer, and its methods may hold the request. */
function copyOf({ status, statusText, headers, bytes: view }: RawResponse): RawResponse {
  const bytes = new Uint8Array(view);
  return { status, statusText, headers, bytes, text: () => new TextDecoder().decode(bytes) };
}
