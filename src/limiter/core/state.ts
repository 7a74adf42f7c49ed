import type { Backlog } from "./backlog.ts";
import { ChurnMap } from "./churn-map.ts";
import type { Counter } from "./counter.ts";
import { createGlobalWindow, type GlobalWindow } from "./global-window.ts";
import { HeapItem } from "./heap.ts";
import type { InvalidLog } from "./invalid-budget.ts";
import type { PatienceIndex } from "./patience.ts";
import type { LimitedRoute, Limits, Model, Output } from "./protocol.ts";
import { RoundTrips } from "./round-trips.ts";
import { Timed, Timeline } from "./timeline.ts";

/** Opaque: read it through `wakeAfter`, `estimateWaitMs` and `inspect`, and change it through `step`. */
export class Limiter {
  readonly limits: Limits;
  nowMs = 0;
  sequence = 0;

  /** Every call, waiting or out. */
  readonly calls = new ChurnMap<number, Call>();
  waiting = 0;
  /** By `maxPending`, so that one client's low limit costs no other client a call. */
  readonly pools = new Map<number, Pool>();
  /** Kept only while many calls wait, and once a pause has been too long for one. */
  byPatience: PatienceIndex | undefined = undefined;

  readonly identities = new Map<string, Identity>();
  readonly routes = new Map<string, KnownRoute>();
  /** By hash, and by family or route key while the hash is unknown. */
  readonly groups = new Map<string, Group>();
  readonly hashes = new Map<string, string>();
  forgetRoutesAt = 0;
  bucketCount = 0;
  readonly holds = new Map<string, Hold>();
  readonly credentials = new Map<string, PausedCredential>();
  invalid: InvalidLog = [];
  lastBlock: Hold | undefined = undefined;
  readonly roundTrips = new RoundTrips();

  /** What calls wait for. Only these cause a wake. */
  readonly deadlines = new Timeline<Gate | Identity>();
  /** When idle state can be freed. */
  readonly expiries = new Timeline<Gate | Identity | PausedCredential>();

  // The work of the step under way.
  readonly touchedGates: Gate[] = [];
  readonly touchedIdentities: Identity[] = [];
  sent: Call[] = [];
  outputs: Output[] = [];

  constructor(limits: Limits) {
    this.limits = limits;
  }
}

export class Call extends HeapItem {
  readonly ticket: number;
  readonly route: LimitedRoute;
  readonly identity: Identity;
  /** Its age: lower is older. */
  readonly sequence: number;
  /** Where it waits, or the bucket that it is out on. None while it is behind another in its lane. */
  gate: Gate | undefined = undefined;
  sentAtMs: number | undefined = undefined;
  /** It was sent on a token that had only been inferred. */
  early = false;
  lane: Lane | undefined = undefined;
  ahead: Call | undefined = undefined;
  behind: Call | undefined = undefined;

  constructor(ticket: number, route: LimitedRoute, identity: Identity, sequence: number) {
    super();
    this.ticket = ticket;
    this.route = route;
    this.identity = identity;
    this.sequence = sequence;
  }
}

/** The waiting calls that count against one `maxPending`. */
export interface Pool {
  readonly maxPending: number;
  waiting: number;
  /** Kept only while it is nearly full. */
  backlog: Backlog | undefined;
}

/** Calls that go one at a time. Only the first is at a gate. */
export interface Lane {
  first: Call;
  last: Call;
  size: number;
  /** No call in it has a lower `maxWaitMs`. */
  patienceMs: number;
}

/** Somewhere that calls wait. */
export type Gate = Bucket | Hold;

abstract class Queue extends Timed {
  first: Call | undefined = undefined;
  size = 0;
  /** No call in it, or behind one in a lane, has a lower `maxWaitMs`. */
  patienceMs: number | undefined = undefined;
  touched = false;
}

/** One identity, one group and one major value. */
export class Bucket extends Queue {
  readonly identity: Identity;
  readonly group: Group;
  readonly major: string;
  counter: Counter;
  /** A store has said to ask again then. Unlike a pause, it proves no wait. */
  deferredUntilMs = 0;
  /** Set while nothing but a global slot holds its first call back. */
  turn: Turn | undefined = undefined;

  constructor(identity: Identity, group: Group, major: string, counter: Counter) {
    super();
    this.identity = identity;
    this.group = group;
    this.major = major;
    this.counter = counter;
  }
}

/** Parks calls ahead of their bucket: for a hidden limit, a Cloudflare block or a retry's backoff. */
export class Hold extends Queue {
  /** Its key in `holds`. A backoff has none, and is not a rate-limit pause. */
  readonly key: string | undefined;
  untilMs: number;

  constructor(key: string | undefined, untilMs: number) {
    super();
    this.key = key;
    this.untilMs = untilMs;
  }
}

export class Identity extends Timed {
  readonly name: string;
  limits: Limits;
  /** This process's part of the global limit, when a store shares it out. */
  share: number | undefined = undefined;
  readonly window: GlobalWindow = createGlobalWindow();
  frozenUntilMs = 0;
  readonly lanes = new ChurnMap<string, Lane>();
  readonly turns = new Map<string, Turn>();
  nextTurn: Turn | undefined = undefined;
  waiting = 0;
  /** Calls and buckets that refer to it. */
  users = 0;
  /** No waiting call of this identity has a lower `maxWaitMs`. */
  patienceMs = Infinity;
  touched = false;

  constructor(name: string, limits: Limits) {
    super();
    this.name = name;
    this.limits = limits;
  }
}

/** One route's place in the line for global slots, with its buckets that are ready. */
export class Turn extends HeapItem {
  readonly key: string;
  first: Bucket | undefined = undefined;
  size = 0;
  servedAt = 0;

  constructor(key: string) {
    super();
    this.key = key;
  }
}

/** Routes that share counters. */
export interface Group {
  readonly name: string;
  hash: string | undefined;
  renamedAtMs: number;
  /** By identity, then by major value. */
  readonly buckets: Map<Identity, Map<string, Bucket>>;
}

/** What has been learnt of a route, whatever its major or identity. */
export interface KnownRoute {
  group: Group;
  /** Until then it stays in its group, whatever hash it is answered with. */
  staysUntilMs: number;
  /** It has no limit of its own, so a new bucket needs no probe. */
  unmetered: boolean;
  /** False for good once a send on an inferred token was refused. */
  early: boolean;
  /** Cloudflare blocks in a row. */
  blocks: number;
  model: Model;
  limit: number | undefined;
}

export class PausedCredential extends Timed {
  readonly name: string;
  untilMs = 0;
  probe: Call | undefined = undefined;

  constructor(name: string) {
    super();
    this.name = name;
  }
}
