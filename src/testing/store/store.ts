import { textOf, type Fields } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import type { Samples } from "../api/samples.ts";
import { createdAtMs, firstIdAt } from "../api/snowflakes.ts";
import { ChangeFeed } from "./changes.ts";
import type { Kind, Row } from "./row.ts";
import { SortedSet } from "./sorted-set.ts";

export type { Kind, Row };

/** A list that a row is in, and the text by which that list is sorted. */
export type Listing = [list: string, sort: string];

/** All that the store knows of one kind. */
export interface Resource {
  /** Its type in `schemas.json`. Without one, its fields are stored as they come. */
  type?: string;
  /** The parameters of a path that identify it. */
  params: string[];
  /** Discord's code and message for one that is gone. */
  unknown?: [code: number, message: string];
  /** What a field starts as, and what a null resets it to. */
  defaults?: Fields;
  /** Completes the fields that are about to be stored. `old` is undefined for a new row. */
  complete?(fields: Fields, ids: readonly string[], store: Store, old: Row | undefined): Fields;
  lists?(row: Row): Listing[];
  /** The row as Discord would send it, where that draws on other rows. */
  view?(row: Row, store: Store): Fields;
  added?(row: Row, store: Store): void;
  deleted?(row: Row, store: Store): void;
  /** What becomes of a row once the clock reaches its place in the list `DUE`. It must leave that place. */
  due?(row: Row, store: Store): void;
}

export interface StoreSetting {
  resources: Record<Kind, Resource>;
  samples: Samples;
  /** When false, rows are built for the answer and then dropped. */
  enabled: boolean;
  /** When true, a call cannot name a row that was never stored. */
  strict: boolean;
  /** Whether calls, events and interactions follow the bot's permissions. */
  checksPermissions: boolean;
  botId: string;
  nextId: () => string;
  now: () => number;
}

/** Which part of a list to read. With `below` it is read in falling order. */
export interface Range {
  from?: string;
  below?: string;
  count?: number;
}

/** Sorts after every id and timestamp. */
export const END = "\uffff";

/** The list of the rows that time will change, sorted by when. */
export const DUE = "due";

/** Makes ids and numbers sort as text. */
export function sortable(id: string | number): string {
  return String(id).padStart(20, "0");
}

export function sortableTime(timestamp: unknown): string {
  return sortable(Date.parse(textOf(timestamp)));
}

/** Lists a row under its first id, in the order of its second. */
export function byParent({ ids: [parentId, id] }: Row): Listing[] {
  return [[parentId!, sortable(id!)]];
}

/** The `from` that starts just after this id. */
export function after(id: string): string {
  return sortable(id) + END;
}

/** Rows of every kind, by id and in sorted lists. */
export class Store {
  readonly enabled: boolean;
  readonly strict: boolean;
  readonly checksPermissions: boolean;
  readonly botId: string;
  /** The guild of a channel or webhook whose guild was never said. It is never one that the bot left. */
  homeGuildId: string;
  readonly nextId: () => string;
  readonly now: () => number;
  readonly changes = new ChangeFeed();
  readonly #setting: StoreSetting;
  /** `null` marks an id that is known to name nothing. */
  readonly #rows = new Map<string, Row | null>();
  readonly #lists = new Map<string, SortedSet>();
  readonly #timed: Kind[];
  #lastStampMs = -Infinity;
  #stampedAtMs = -Infinity;
  /** Starts half-way through a millisecond's ids, clear of those that `nextId` gives. */
  #datedSerial = 1n << 21n;

  constructor(setting: StoreSetting) {
    this.#setting = setting;
    this.enabled = setting.enabled;
    this.strict = setting.strict;
    this.checksPermissions = setting.checksPermissions;
    this.botId = setting.botId;
    this.nextId = setting.nextId;
    this.now = setting.now;
    this.homeGuildId = setting.nextId();
    this.#timed = (Object.keys(setting.resources) as Kind[]).filter(
      (kind) => "due" in setting.resources[kind],
    );
  }

  /** Never the same twice, even on a stopped clock, since lists are paged by these. */
  nextTimestamp(): string {
    const nowMs = Math.floor(this.now());
    const wasSetBack = nowMs < this.#stampedAtMs;
    this.#lastStampMs = wasSetBack ? nowMs : Math.max(nowMs, this.#lastStampMs + 1);
    this.#stampedAtMs = nowMs;
    return new Date(this.#lastStampMs).toISOString();
  }

  /** A new id that carries this time. Those of one millisecond grow in the order asked for. */
  idAt(atMs: number): string {
    const next = this.nextId();
    if (createdAtMs(next) === atMs) return next;
    return String(BigInt(firstIdAt(atMs)) + this.#datedSerial++);
  }

  find(kind: Kind, ids: readonly string[]): Row | undefined {
    return this.#rows.get(keyOf(kind, ids)) ?? undefined;
  }

  isGone(kind: Kind, ids: readonly string[]): boolean {
    return this.#rows.get(keyOf(kind, ids)) === null;
  }

  /** Whether a call finds no such row: it is gone, or it was never stored and the fake is strict. */
  lacks(kind: Kind, ids: readonly string[]): boolean {
    return this.strict ? !this.find(kind, ids) : this.isGone(kind, ids);
  }

  refuseIfLacking(kind: Kind, ids: readonly string[]): void {
    if (this.lacks(kind, ids)) this.#refuse(kind);
  }

  /** The row that a call names. Only a strict fake differs from `get`, by making nothing up. */
  named(kind: Kind, ids: readonly string[], guess?: Fields): Row {
    this.refuseIfLacking(kind, ids);
    return this.get(kind, ids, guess);
  }

  /** The stored row, or a 404 if it is gone. One that was never seen is made up, with these fields. */
  get(kind: Kind, ids: readonly string[], guess: Fields = {}): Row {
    if (this.isGone(kind, ids)) this.#refuse(kind);
    return this.find(kind, ids) ?? this.add(kind, ids, guess, true);
  }

  /** Adds a row, in place of any with these ids. */
  add(kind: Kind, ids: readonly string[], fields: Fields, madeUp = false): Row {
    const row = this.build(kind, ids, fields, madeUp);
    if (this.enabled) {
      this.put(row);
      this.#setting.resources[kind].added?.(row, this);
    }
    return row;
  }

  update(old: Row, fields: Fields): Row {
    const row = this.build(old.kind, old.ids, fields, old.madeUp, old);
    if (this.enabled) this.put(row);
    return row;
  }

  /** From now on these ids are a 404, until something adds them. */
  delete(kind: Kind, ids: readonly string[]): void {
    if (!this.enabled) return;
    const row = this.find(kind, ids);
    this.#rows.set(keyOf(kind, ids), null);
    if (!row) return;
    this.#index(row, "delete");
    this.changes.record(keyOf(kind, ids), row, undefined);
    this.#setting.resources[kind].deleted?.(row, this);
  }

  /** A whole row from some of its fields. Nothing is stored. */
  build(kind: Kind, ids: readonly string[], given: Fields, madeUp = false, old?: Row): Row {
    const { resources, samples } = this.#setting;
    const resource = resources[kind];
    const { type, defaults } = resource;
    let value = { ...(old?.value ?? defaults) };
    for (const [name, field] of Object.entries(given)) {
      if (field !== undefined) value[name] = field ?? defaults?.[name] ?? null;
    }
    value = resource.complete?.(value, ids, this, old) ?? value;
    if (type) value = samples.fill({ kind: "ref", name: type }, value, {}) as Fields;
    return { kind, ids, value, madeUp };
  }

  /** Stores a row as it is, even when the store is not enabled. */
  put(row: Row): void {
    const old = this.find(row.kind, row.ids);
    if (old) this.#index(old, "delete");
    const key = keyOf(row.kind, row.ids);
    this.#rows.set(key, row);
    this.#index(row, "add");
    this.changes.record(key, old, row);
  }

  view(row: Row): Fields {
    return this.#setting.resources[row.kind].view?.(row, this) ?? row.value;
  }

  list(kind: Kind, list: string, { from = "", below, count = Infinity }: Range = {}): Row[] {
    const set = this.#lists.get(`${kind} ${list}`);
    const entries = (below === undefined ? set?.from(from, count) : set?.below(below, count)) ?? [];
    return entries.map((entry) => this.#rows.get(entry.slice(entry.lastIndexOf("\0") + 1))!);
  }

  count(kind: Kind, list: string): number {
    return this.#lists.get(`${kind} ${list}`)?.size ?? 0;
  }

  deleteAll(kind: Kind, list: string): void {
    for (const { ids } of this.list(kind, list)) this.delete(kind, ids);
  }

  /** Does what time alone would have done by now. */
  catchUp(): void {
    for (const kind of this.#timed) {
      while (this.count(kind, DUE) > 0) {
        const [row] = this.list(kind, DUE, {
          below: after(String(Math.floor(this.now()))),
          count: 1,
        });
        if (!row) break;
        this.changes.action(() => this.#setting.resources[kind].due!(row, this));
      }
    }
  }

  #refuse(kind: Kind): never {
    refuse(404, ...(this.#setting.resources[kind].unknown ?? [0, "404: Not Found"]));
  }

  #index(row: Row, change: "add" | "delete"): void {
    const key = keyOf(row.kind, row.ids);
    for (const [list, sort] of this.#setting.resources[row.kind].lists?.(row) ?? []) {
      const name = `${row.kind} ${list}`;
      const set = this.#lists.getOrInsertComputed(name, () => new SortedSet());
      set[change](`${sort}\0${key}`);
      if (set.size === 0) this.#lists.delete(name);
    }
  }
}

/** As JSON, which escapes the NUL that ends a list entry's sort text. */
function keyOf(kind: Kind, ids: readonly string[]): string {
  return kind + JSON.stringify(ids);
}
