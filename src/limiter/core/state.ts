import type { Backlog } from "./backlog.ts";
import type { Counter } from "./counter.ts";
import { createGlobalWindow, type GlobalWindow, type SlotHolder } from "./global-window.ts";
import { HeapItem } from "./heap.ts";
import type { InvalidLog } from "./invalid-budget.ts";
import type { MaxWaitIndex } from "./max-wait-index.ts";
import type { PauseScope } from "./pause-scopes.ts";
import type { LimitedRoute, Limits, Model, Output } from "./protocol.ts";
import { RoundTrips } from "./round-trips.ts";
import type { StoreOutput } from "./store-protocol.ts";
import { Timed, Timeline } from "./timeline.ts";

/** Opaque: read it through `wakeAfter`, `estimateWaitMs` and `inspect`, and change it through `step`. */
export class Limiter {
  readonly limits: Limits;
  /** A store has the last word on each call. */
  readonly shared: boolean;
  nowMs = 0;
  sequence = 0;

  /** Every call, waiting or out, by ticket. */
  readonly calls = new Map<number, Call>();
  waiting = 0;
  /** By `maxPending`, so that one client's low limit costs no other client a call. */
  readonly pools = new Map<number, Pool>();
  /** Kept only from the first search for a hasty call until the backlog is gone. */
  byMaxWait: MaxWaitIndex<Call> | undefined = undefined;

  readonly identities = new Map<string, Identity>();
  /** The lanes that belong to no one identity. */
  readonly lanes = new Map<string, Lane | Call>();
  readonly routes = new Map<string, RouteState>();
  /** By family, or by route key where there is no family. */
  readonly groupsByName = new Map<string, Group>();
  readonly groupsByHash = new Map<string, Group>();
  /** Every group that has a bucket. */
  readonly activeGroups = new Set<Group>();
  forgetRoutesAt = 0;
  bucketCount = 0;
  /** Both by `pauseKey`. */
  readonly pauses = new Map<string, Pause>();
  readonly evidence = new Map<string, Evidence>();
  invalid: InvalidLog = [];
  readonly roundTrips = new RoundTrips();

  /** What calls wait for. Only these cause a wake. */
  readonly deadlines = new Timeline<WaitQueue | Identity>();
  /** When idle state can be freed. */
  readonly expiries = new Timeline<WaitQueue | Identity | Evidence>();

  // The work of the step under way.
  readonly dirtyQueues: WaitQueue[] = [];
  readonly dirtyIdentities: Identity[] = [];
  sent: Call[] = [];
  outputs: (Output | StoreOutput)[] = [];

  constructor(limits: Limits, shared: boolean) {
    this.limits = limits;
    this.shared = shared;
  }
}

export class Call extends HeapItem {
  readonly ticket: number;
  readonly route: LimitedRoute;
  readonly identity: Identity;
  readonly job: Job;
  /** Its age: lower is older. */
  readonly sequence: number;
  readonly queuedAtMs: number;
  owner: unknown = undefined;
  /** These three rank it. A call that waits for this one can improve each. */
  priority: number;
  place = 0;
  bulk = false;
  /** Where it waits, or the bucket that it is out on. None while it waits in a lane. */
  queue: WaitQueue | undefined = undefined;
  /** Set while it is out. */
  attempt: Attempt | undefined = undefined;
  /** The first of its entries in lanes. */
  lanes: LaneEntry | undefined = undefined;
  /** Set once it has met a pause or failed. */
  candidacy: Candidacy | undefined = undefined;

  constructor(
    ticket: number,
    route: LimitedRoute,
    identity: Identity,
    job: Job,
    sequence: number,
    nowMs: number,
  ) {
    super();
    this.ticket = ticket;
    this.route = route;
    this.identity = identity;
    this.job = job;
    this.sequence = sequence;
    this.queuedAtMs = Math.floor(nowMs);
    this.priority = route.priority || 0;
  }
}

export interface Attempt extends SlotHolder {
  sentAtMs: number;
  /** It was sent on a token that had only been inferred. */
  speculative: boolean;
  /** The store has yet to grant it. */
  claiming: boolean;
  /** The pauses that it tests. */
  readonly probes: readonly Pause[];
}

/** A call's standing as a probe. */
export interface Candidacy {
  failures: number;
  /** A hidden limit has refused it. */
  refused: boolean;
  /** Among paused calls, the lowest probes first. */
  rank: number;
  /** A pause has let it go, to probe. */
  chosen: boolean;
}

/** The waiting calls that count against one `maxPending`. */
export interface Pool {
  readonly maxPending: number;
  waiting: number;
  /** Kept only while it is nearly full. */
  backlog: Backlog<Call> | undefined;
}

/** The calls of one job to one group. */
export interface Job {
  readonly id: number;
  readonly group: Group;
  /** All that it has had, those that have not ended, and those that wait. */
  size: number;
  open: number;
  waiting: number;
  lastPlace: number;
  grewAtMs: number;
}

/** Calls that keep their order, as a linked list. A call that is alone in its one lane needs none. */
export interface Lane {
  readonly name: string;
  first: LaneEntry | undefined;
  last: LaneEntry | undefined;
  size: number;
  /** No call in it has a lower `maxWaitMs`. */
  leastMaxWaitMs: number;
}

export interface LaneEntry {
  readonly call: Call;
  readonly lane: Lane;
  readonly shared: boolean;
  /** Nothing in this lane holds the call back. */
  clear: boolean;
  ahead: LaneEntry | undefined;
  behind: LaneEntry | undefined;
  /** The same call's entry in its next lane. */
  readonly next: LaneEntry | undefined;
}

/** Somewhere that calls wait. */
export type WaitQueue = Bucket | Pause;

abstract class CallHeap extends Timed {
  first: Call | undefined = undefined;
  size = 0;
  /** No call in it, or behind one in a lane, has a lower `maxWaitMs`. */
  leastMaxWaitMs: number | undefined = undefined;
  dirty = false;
}

/** One identity, one group and one major value. */
export class Bucket extends CallHeap {
  readonly identity: Identity;
  readonly group: Group;
  readonly major: string;
  counter: Counter;
  /** A store has said to ask again then. Unlike a pause, it proves no wait. */
  deferredUntilMs = 0;
  /** After a 429 its headers are not believed, and it sends one call at a time. */
  serial: { readonly untilMs: number; readonly windowMs: number } | undefined = undefined;
  /** Set while nothing but a global slot holds its first call back. */
  routeQueue: RouteQueue | undefined = undefined;

  constructor(identity: Identity, group: Group, major: string, counter: Counter) {
    super();
    this.identity = identity;
    this.group = group;
    this.major = major;
    this.counter = counter;
  }
}

/** Holds calls back until an instant, and after that until one of them, the probe, has succeeded. */
export class Pause extends CallHeap {
  /** Both are undefined for one call's backoff, which needs no probe. */
  readonly scope: PauseScope | undefined;
  readonly key: string | undefined;
  readonly sinceMs: number;
  untilMs: number;
  /** Until then its calls are rejected, where they would otherwise wait. */
  rejects = false;
  /** How often it has begun or been renewed. */
  strikes = 0;
  probe: Call | undefined = undefined;
  nextCandidateAtMs = 0;
  /** In an outage: no call in it, or behind one in a lane, has waited its `maxWaitMs` before then. */
  overdueAtMs = Infinity;
  /** Finding overdue calls can take a search, so it is not done again until then. */
  nextSearchAtMs = 0;
  ended = false;

  constructor(scope: PauseScope | undefined, key: string | undefined, nowMs: number) {
    super();
    this.scope = scope;
    this.key = key;
    this.sinceMs = this.untilMs = nowMs;
  }
}

/** Bad answers that speak for a wider pause, with no success since. */
export class Evidence extends Timed {
  readonly key: string;
  /** What they were about: routes, paths, resources or calls. */
  readonly subjects = new Set<string | number>();
  /** The soonest end of the waits that they named. */
  untilMs = Infinity;

  constructor(key: string) {
    super();
    this.key = key;
  }
}

export class Identity extends Timed {
  readonly name: string;
  limits: Limits;
  /** This process's part of the global limit, when a store shares it out. */
  share: number | undefined;
  readonly window: GlobalWindow = createGlobalWindow();
  pausedUntilMs = 0;
  readonly lanes = new Map<string, Lane | Call>();
  /** Routes that wait for a global slot: with calls of bulk jobs, and with other calls. */
  readonly bulk: Rotation = { queues: new Map(), next: undefined };
  readonly others: Rotation = { queues: new Map(), next: undefined };
  readyBuckets = 0;
  readonly pace: Pace = {
    nextAtMs: 0,
    bulkByMs: 0,
    tripMs: 0,
    job: -1,
    jobAtMs: -Infinity,
    otherAtMs: -Infinity,
    forOtherProcesses: false,
  };
  waiting = 0;
  inFlight = 0;
  /** Calls and buckets that refer to it. */
  users = 0;
  /** No waiting call of this identity has a lower `maxWaitMs`. */
  leastMaxWaitMs = Infinity;
  dirty = false;

  constructor(name: string, limits: Limits, share?: number) {
    super();
    this.name = name;
    this.limits = limits;
    this.share = share;
  }
}

/** Routes that take turns. */
export interface Rotation {
  readonly queues: Map<string, RouteQueue>;
  next: RouteQueue | undefined;
}

/** One route's place in the line for global slots, with its buckets that are ready. */
export class RouteQueue extends HeapItem {
  readonly key: string;
  readonly rotation: Rotation;
  first: Bucket | undefined = undefined;
  size = 0;
  servedAt: number;

  constructor(key: string, rotation: Rotation, servedAt: number) {
    super();
    this.key = key;
    this.rotation = rotation;
    this.servedAt = servedAt;
  }
}

/** What it takes to spread a bulk job's sends evenly. */
export interface Pace {
  nextAtMs: number;
  /** However many other calls have gone, the next bulk call may go then. */
  bulkByMs: number;
  /** A running mean of the time from a send to its answer. */
  tripMs: number;
  /** The job that sent last and when, and when any other job did. */
  job: number;
  jobAtMs: number;
  otherAtMs: number;
  /** The store has seen other traffic. */
  forOtherProcesses: boolean;
}

/** Routes that share counters. */
export interface Group {
  readonly name: string;
  hash: string | undefined;
  /** The limit that came with that hash. */
  limit: number | undefined;
  renamedAtMs: number;
  /** By identity, then by major value. */
  readonly buckets: Map<Identity, Map<string, Bucket>>;
  readonly jobs: Map<number, Job>;
  /** The furthest place that a call has been sent from. */
  servedPlace: number;
  /** The place at which the newest job started. */
  lastStartPlace: number;
  /** What the first answers of new majors have had in common. */
  agreed: { readonly identity: string; readonly counter: Counter; majors: number } | undefined;
  /** False for good after a 429: each new major is probed. */
  trustsNewMajors: boolean;
  /** Recent first answers of different majors that look like one counter running down. */
  countdown: { readonly resetAtMs: number; readonly counts: Set<number> } | undefined;
  /** The identity whose majors all draw on one bucket, for as long as that bucket lives. */
  mergedFor: Identity | undefined;
}

/** What has been learnt of a route, whatever its major or identity. */
export interface RouteState {
  group: Group;
  hash: string | undefined;
  /** Its calls that have not ended. */
  calls: number;
  /** Until then it stays in its group, whatever hash it is answered with. */
  staysUntilMs: number;
  /** It has no limit of its own, so a new bucket needs no probe. */
  unmetered: boolean;
  /** False for good once a send on an inferred token was refused. */
  speculative: boolean;
  /** The resources whose answers, one after another, allowed more than the known limit. */
  generous: Set<string | number> | undefined;
  model: Model;
  limit: number | undefined;
}
