import type { Counter } from "../counters/counter.ts";
import { GlobalWindow, type SlotHolder } from "../counters/global-window.ts";
import type { InvalidLog } from "../counters/invalid-budget.ts";
import { RoundTrips } from "../counters/round-trips.ts";
import type { PauseScope } from "../protocol/pause-scopes.ts";
import type {
  LaneUse,
  LimitedRoute,
  Limits,
  Merge,
  Model,
  Output,
  Submit,
} from "../protocol/protocol.ts";
import { HeapItem } from "./heap.ts";
import type { MaxWaitIndex } from "./max-wait-index.ts";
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
  /** Kept only from the first wait for a limit until the backlog is gone. */
  byMaxWait: MaxWaitIndex<Call> | undefined = undefined;

  readonly identities = new Map<string, Identity>();
  /** The lanes that belong to no one identity. */
  readonly lanes = new Map<string, Lane | Call>();
  /** The newest of each set of identical reads, and each channel's typing. */
  readonly merges = new Map<string, Merged>();
  readonly routes = new Map<string, RouteState>();
  /** By family, or by route key where there is no family. */
  readonly groupsByName = new Map<string, Group>();
  readonly groupsByHash = new Map<string, Group>();
  /** Every group that has a bucket. */
  readonly activeGroups = new Set<Group>();
  bucketCount = 0;
  /** Both by `pauseKey`. */
  readonly pauses = new Map<string, ScopedPause>();
  readonly evidence = new Map<string, Evidence>();
  readonly brakes = new Map<string, Brake>();
  invalid: InvalidLog = [];
  /** This process's part of them, by the kind of call. */
  readonly invalidByKind = new Map<string, InvalidLog>();
  readonly roundTrips = new RoundTrips();

  /** What calls wait for. Only these cause a wake. */
  readonly deadlines = new Timeline<WaitQueue | Identity | Lane | MaxWaitIndex<Call>>();
  /** When idle state can be freed. */
  readonly expiries = new Timeline<Bucket | ScopedPause | Brake | Identity | Evidence>();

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
  readonly state: RouteState;
  readonly identity: Identity;
  readonly job: Job;
  /** Its age: lower is older. */
  sequence: number;
  readonly queuedAtMs: number;
  readonly owner: unknown;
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
  /** The kind of pause that has given it a turn. */
  chosen: Pause["kind"] | undefined = undefined;
  /** A hidden limit has refused it. */
  refused = false;
  /** Its place among the calls that are kept, or 0 while it has retries of its own. */
  keptAt = 0;
  /** It has had to wait for a rate limit. */
  wasHeld = false;
  merge: Merge | undefined;
  merged: Merged | undefined = undefined;

  constructor(
    limiter: Limiter,
    { ticket, route, owner, merge }: Submit,
    on: Pick<Call, "state" | "identity" | "job">,
  ) {
    super();
    this.ticket = ticket;
    this.route = route;
    this.owner = owner;
    this.merge = merge;
    this.state = on.state;
    this.identity = on.identity;
    this.job = on.job;
    this.sequence = ++limiter.sequence;
    this.queuedAtMs = Math.floor(limiter.nowMs);
    this.priority = route.priority || 0;
  }
}

/** Calls that wait, in no queue or lane, for the answer to their leader's request. */
export class Merged {
  leader: Call;
  /** Oldest first. Calls that have ended are skipped when met. */
  readonly members: Call[] = [];
  readonly key: string | undefined;
  hasLeft = false;
  /** Where the next identical read waits while this one is out. */
  next: Backoff | undefined = undefined;
  /** Typing that must not leave, or be tried again. */
  isUseless = false;
  /** The last edit that may have been applied. No older one may be sent. */
  maybeApplied: Call | undefined = undefined;
  /** How many of its leaders were sent in vain. */
  refusals = 0;

  constructor(leader: Call, key: string | undefined) {
    this.leader = leader;
    this.key = key;
  }
}

export interface Attempt extends SlotHolder {
  sentAtMs: number;
  /** It was sent on a token that had only been inferred. */
  speculative: boolean;
  /** The store has yet to grant it. */
  claiming: boolean;
  /** No other call waits for its answer. */
  unawaited: boolean;
  /** The pauses that it tests. */
  probes: readonly ScopedPause[];
}

/** The waiting calls that count against one `maxPending`. */
export interface Pool {
  readonly maxPending: number;
  waiting: number;
  /** Its longest line when it was last full, oldest first. */
  longest: { calls: Call[]; keyOf: (call: Call) => string; usesLeft: number } | undefined;
}

/** The calls of one job to one group. */
export interface Job {
  readonly id: number | string;
  readonly group: Group;
  /** All that it has had, those that have not ended, and those that wait. */
  size: number;
  open: number;
  waiting: number;
  firstPlace: number;
  lastPlace: number;
  grewAtMs: number;
}

/** Calls that keep their order, as a linked list. A call that is alone in its one lane needs none. */
export class Lane extends Timed {
  readonly name: string;
  first: LaneEntry | undefined = undefined;
  last: LaneEntry | undefined = undefined;
  size = 0;

  constructor(name: string) {
    super();
    this.name = name;
  }
}

export interface LaneEntry {
  call: Call;
  readonly lane: Lane;
  readonly shared: boolean;
  readonly holds: LaneUse["holds"];
  /** Nothing in this lane holds the call back. */
  clear: boolean;
  ahead: LaneEntry | undefined;
  behind: LaneEntry | undefined;
  /** The same call's entry in its next lane. */
  next: LaneEntry | undefined;
}

/** Somewhere that calls wait. */
export type WaitQueue = Bucket | Pause;

abstract class CallHeap extends Timed {
  first: Call | undefined = undefined;
  size = 0;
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
  /** If it has a limit: its calls that are out, or in their backoff. */
  active: Call[] | undefined = undefined;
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

/** Holds calls back before they reach their buckets. */
export type Pause = Backoff | ScopedPause | Rescue | Brake;

abstract class TimedHeap extends CallHeap {
  readonly sinceMs: number;
  /** No call leaves it before then, unless it ends. */
  untilMs: number;
  ended = false;

  constructor(nowMs: number, forMs = 0) {
    super();
    this.sinceMs = nowMs;
    this.untilMs = nowMs + forMs;
  }
}

/** One call's wait before its next attempt. */
export class Backoff extends TimedHeap {
  readonly kind = "backoff";
}

/** A failing route's calls that have spent their retries. */
export class Rescue extends TimedHeap {
  readonly kind = "rescue";
}

/** One job's or one bucket's writes that cannot be repeated. */
export class Brake extends TimedHeap {
  readonly kind = "brake";
  readonly key: string;
  /** It holds calls back once there are no failures left to allow. */
  failuresLeft = 3;
  gapMs = 250;

  constructor(key: string, nowMs: number) {
    super(nowMs);
    this.key = key;
  }
}

/** What a refusal of Discord's was about. When its time is up, it lasts until a probe has succeeded. */
export class ScopedPause extends TimedHeap {
  /** Whether its calls wait until its time is up, or are refused until then. */
  readonly kind: "wait" | "refusal";
  readonly scope: PauseScope;
  readonly key: string;
  /** How often it has begun or been renewed. */
  strikes = 0;
  probe: Call | undefined = undefined;
  nextCandidateAtMs = 0;

  constructor(scope: PauseScope, key: string, nowMs: number) {
    super(nowMs);
    this.kind = scope === "credential" || scope === "credential_route" ? "refusal" : "wait";
    this.scope = scope;
    this.key = key;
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
  readonly window = new GlobalWindow();
  pausedUntilMs = 0;
  readonly lanes = new Map<string, Lane | Call>();
  /** Routes that wait for a global slot: with calls of bulk jobs, and with other calls. */
  readonly bulk: Rotation = { queues: new Map(), next: undefined };
  readonly others: Rotation = { queues: new Map(), next: undefined };
  readyBuckets = 0;
  readonly pace = new Pace();
  waiting = 0;
  inFlight = 0;
  /** Calls and buckets that refer to it. */
  users = 0;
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
class Pace {
  nextAtMs = 0;
  /** However many other calls have gone, the next bulk call may go then. */
  bulkByMs = 0;
  /** A running mean of the time from a send to its answer. */
  tripMs = 0;
  /** The job that sent last and when, and when any other job did. */
  job: Job["id"] = -1;
  jobAtMs = -Infinity;
  otherAtMs = -Infinity;
  /** The store has seen other traffic. */
  forOtherProcesses = false;
}

/** Routes that share counters. */
export class Group {
  readonly name: string;
  hash: string | undefined = undefined;
  /** The limit that came with that hash. */
  limit: number | undefined = undefined;
  renamedAtMs = -1;
  /** By identity, then by major value. */
  readonly buckets = new Map<Identity, Map<string, Bucket>>();
  readonly jobs = new Map<Job["id"], Job>();
  /** The furthest place that a call has been sent from. */
  servedPlace = 0;
  /** The place of the newest call of a small job. */
  lastSmallPlace = 0;
  /** What the first answers of new majors have had in common. */
  agreed: { readonly identity: string; readonly counter: Counter; majors: number } | undefined;
  /** False for good after a 429: each new major is probed. */
  trustsNewMajors = true;

  constructor(name: string) {
    this.name = name;
  }
}

/** What has been learnt of a route, whatever its major or identity. */
export class RouteState {
  group: Group;
  hash: string | undefined = undefined;
  /** Its calls that have not ended. */
  calls = 0;
  /** Until then it stays in its group, whatever hash it is answered with. */
  staysUntilMs = 0;
  /** It has no limit of its own, so a new bucket needs no probe. */
  unmetered: boolean;
  /** False for good once a send on an inferred token was refused. */
  speculative = true;
  /** The resources whose answers, one after another, allowed more than the known limit. */
  generous: Set<string | number> | undefined = undefined;
  model: Model = "unknown";
  limit: number | undefined = undefined;
  /** Its last attempts, while any of them has failed: for each of those, the call's `sequence`. */
  recent: (number | undefined)[] | undefined = undefined;
  /** Set while it is failing. */
  rescue: Rescue | undefined = undefined;
  recoveredAtMs = 0;

  constructor(group: Group, unmetered: boolean) {
    this.group = group;
    this.unmetered = unmetered;
  }
}
