import { regrouping } from "../limiter/core/counters/hashes.ts";
import type { LimitedRoute } from "../limiter/core/protocol/protocol.ts";
import type { RedisSession } from "./session.ts";
import { SharedRecord } from "./shared-record.ts";

interface Entry {
  readonly hash: string | undefined;
  /** What the route's buckets are called in Redis. */
  readonly name: string;
  /** False once a send on an inferred token was refused. */
  readonly early: boolean;
}
type Entries = Readonly<Record<string, Entry>>;
type PendingUpdate = (entries: Entries) => Entries;

const KEPT_MS = 24 * 3_600_000;
const REREAD_MS = 1_000;
/** Far above Discord's few hundred routes. Past it, the oldest entries go. */
const MAX_ENTRIES = 1_024;

const indexedName = (route: LimitedRoute): string => route.family ?? route.key;

/**
 * What processes have learnt of routes. A bucket keeps the name that the index gives it unless
 * hashes contradict the index, so a process that has learnt nothing yet still finds the right one.
 */
export class BucketHashes {
  /** The record, with the updates that are not yet written. */
  #entries: Entries = {};
  #updates: PendingUpdate[] = [];
  #readAtMs = -Infinity;
  readonly #record: SharedRecord<Entries>;

  constructor(session: RedisSession, key: string) {
    this.#record = new SharedRecord<Entries>(session, key, {});
  }

  nameOf(route: LimitedRoute): string {
    return this.#entries[route.key]?.name ?? indexedName(route);
  }

  allowsSpeculation(route: LimitedRoute): boolean {
    return this.#entries[route.key]?.early ?? true;
  }

  /** True if there is something new to write. */
  learn(route: LimitedRoute, hash: string): boolean {
    if (this.#entries[route.key]?.hash === hash) return false;
    return this.#update((entries) => bind(entries, route, hash));
  }

  forbidSpeculation(route: LimitedRoute): void {
    this.#update((entries) => put(entries, route, { early: false }));
  }

  async sync(): Promise<void> {
    if (!this.#updates.length && performance.now() < this.#readAtMs + REREAD_MS) return;
    const updates = [...this.#updates];
    await this.#record.change((entries) => ({
      result: undefined,
      write: updates.length ? { value: apply(entries, updates), ttlMs: KEPT_MS } : undefined,
    }));
    this.#updates = this.#updates.slice(updates.length);
    this.#entries = apply(this.#record.value, this.#updates);
    this.#readAtMs = performance.now();
  }

  #update(update: PendingUpdate): true {
    if (this.#updates.length < MAX_ENTRIES) this.#updates.push(update);
    this.#entries = update(this.#entries);
    return true;
  }
}

function apply(entries: Entries, updates: PendingUpdate[]): Entries {
  return updates.reduce((current, update) => update(current), entries);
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
  const name = indexedName(route);
  const before = entries[route.key]?.hash;
  const holder = all.find((entry) => entry.name === name && entry.hash && entry.hash !== before);
  const change = regrouping(before, holder?.hash, !!sibling);
  return { join: sibling?.name, rename: name, split: `#${hash}` }[change]!;
}
