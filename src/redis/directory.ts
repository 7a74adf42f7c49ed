import type { LimitedRoute } from "../limiter/core/protocol.ts";
import type { Link } from "./link.ts";
import { SharedRecord } from "./shared-record.ts";

interface Entry {
  readonly hash: string | undefined;
  /** What the route's buckets are called in Redis. */
  readonly name: string;
  /** False once a send on an inferred token was refused. */
  readonly early: boolean;
}
type Entries = Readonly<Record<string, Entry>>;
type Lesson = (entries: Entries) => Entries;

const KEPT_MS = 24 * 3_600_000;
const REREAD_MS = 1_000;
/** Far above Discord's few hundred routes. Past it, the oldest entries go. */
const MAX_ENTRIES = 1_024;

const indexedName = (route: LimitedRoute): string => route.family ?? route.key;

/**
 * What processes have learnt of routes. A bucket keeps the name that the index gives it unless
 * hashes contradict the index, so a process that has learnt nothing yet still finds the right one.
 */
export class Directory {
  /** The record, with the lessons that are not yet written. */
  #entries: Entries = {};
  #lessons: Lesson[] = [];
  #readAtMs = -Infinity;
  readonly #record: SharedRecord<Entries>;

  constructor(link: Link, key: string) {
    this.#record = new SharedRecord<Entries>(link, key, {});
  }

  nameOf(route: LimitedRoute): string {
    return this.#entries[route.key]?.name ?? indexedName(route);
  }

  allowsEarly(route: LimitedRoute): boolean {
    return this.#entries[route.key]?.early ?? true;
  }

  /** True if there is something new to write. */
  learnHash(route: LimitedRoute, hash: string): boolean {
    if (this.#entries[route.key]?.hash === hash) return false;
    return this.#learn((entries) => bind(entries, route, hash));
  }

  forbidEarly(route: LimitedRoute): boolean {
    return this.#learn((entries) => put(entries, route, { early: false }));
  }

  async sync(): Promise<void> {
    if (!this.#lessons.length && performance.now() < this.#readAtMs + REREAD_MS) return;
    const lessons = [...this.#lessons];
    await this.#record.change((entries) => ({
      result: undefined,
      write: lessons.length ? { value: apply(entries, lessons), ttlMs: KEPT_MS } : undefined,
    }));
    this.#lessons = this.#lessons.slice(lessons.length);
    this.#entries = apply(this.#record.value, this.#lessons);
    this.#readAtMs = performance.now();
  }

  #learn(lesson: Lesson): true {
    if (this.#lessons.length < MAX_ENTRIES) this.#lessons.push(lesson);
    this.#entries = lesson(this.#entries);
    return true;
  }
}

function apply(entries: Entries, lessons: Lesson[]): Entries {
  return lessons.reduce((current, lesson) => lesson(current), entries);
}

function put(entries: Entries, route: LimitedRoute, change: Partial<Entry>): Entries {
  const entry = {
    hash: undefined,
    name: indexedName(route),
    early: true,
    ...entries[route.key],
    ...change,
  };
  return Object.fromEntries(Object.entries({ ...entries, [route.key]: entry }).slice(-MAX_ENTRIES));
}

function bind(entries: Entries, route: LimitedRoute, hash: string): Entries {
  const before = entries[route.key];
  const name = nameFor(entries, route, hash);
  const renamed = before?.name === name && before.hash !== hash;
  // Whether its siblings were renamed with it, only their next answers can tell.
  const others = Object.entries(entries).map(([key, entry]): [string, Entry] => [
    key,
    renamed && entry.hash === before.hash ? { ...entry, hash: undefined } : entry,
  ]);
  return put(Object.fromEntries(others), route, { hash, name });
}

function nameFor(entries: Entries, route: LimitedRoute, hash: string): string {
  const all = Object.values(entries);
  const sibling = all.find((entry) => entry.hash === hash);
  if (sibling) return sibling.name;
  // A route that had its family's hash brings news of a rename; any other has a bucket of its own.
  const name = indexedName(route);
  const before = entries[route.key]?.hash;
  const taken = all.some(
    (entry) => entry.name === name && entry.hash !== undefined && entry.hash !== before,
  );
  return taken ? `#${hash}` : name;
}
