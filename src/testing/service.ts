import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape } from "node:querystring";
import {
  cloudflarePage,
  content,
  empty,
  failure,
  fromResponse,
  json,
  type Answer,
} from "./api/answer.ts";
import type { Call, LimitKind } from "./api/call.ts";
import { Catalog, nameOf, type KnownRoute } from "./api/catalog.ts";
import { deliver, strikesFirst, travel, wait, type Fault, type Latency } from "./api/network.ts";
import { Refusal } from "./api/refusal.ts";
import { readBytes, readPayload, readQuery } from "./api/request.ts";
import { overlay } from "./api/samples.ts";
import { currentMs, asJson } from "./api/time.ts";
import { behave, noteOverride } from "./behaviours/behave.ts";
import { sampleResult } from "./behaviours/sample-answers.ts";
import { Limits, type LimitOptions } from "./limits/limits.ts";
import { withPermissions } from "./permissions/enforce.ts";
import { Rules, seededRandom } from "./rules.ts";
import { contextOf } from "./store/context.ts";
import { World } from "./store/world.ts";
import { validate } from "./validation/validate.ts";

export interface FakeOptions extends LimitOptions {
  /** Default: none. */
  latency?: Latency;
  /** Of jitter and of every `rate`. Default 1. */
  seed?: number;
  /** Whether calls are kept in `calls`. Default true. */
  record?: boolean;
  /** Whether what calls create and change is remembered. Default true. */
  store?: boolean;
  /** Whether an id that was never seeded or created is a 404, instead of being made up. Default false. */
  strict?: boolean;
  /** Whether the bot is held to its permissions and its rank, as Discord holds it. Default false. */
  permissions?: boolean;
  /** Whether calls that Discord would refuse as invalid are refused. Default true. */
  validate?: boolean;
  /** Milliseconds since 1970, for counters, ids, timestamps and deadlines. Latency stays real time. */
  now?: () => number;
  /** On 127.0.0.1. Default: any that is free. */
  port?: number;
}

/** Kept even when calls are not recorded. */
export interface Stats {
  requests: number;
  /** Every 429. */
  rateLimited: number;
  limitedBy: Record<LimitKind, number>;
  /** What counts towards a ban: 401s, 403s, and 429s outside the shared scope. */
  invalid: number;
  faults: number;
}

/** A call and what it was answered, if anything. */
export interface Exchange {
  call: Call;
  answer: Answer | undefined;
}

type Override = (call: Call) => unknown;

const NO_BYTES = Buffer.alloc(0);
const API_PREFIX = /^\/api(?:\/v\d+)?(?=\/)/;

/** Takes each request from the socket to its answer. It holds all that `reset()` forgets. */
export class Service {
  readonly catalog = new Catalog();
  readonly calls: Call[] = [];
  readonly stats: Stats = {
    requests: 0,
    rateLimited: 0,
    limitedBy: { bucket: 0, global: 0, hidden: 0, shared: 0, cloudflare: 0 },
    invalid: 0,
    faults: 0,
  };
  readonly now: () => number;
  readonly world: World;
  readonly limits: Limits;
  readonly overrides: Rules<Override>;
  readonly faults: Rules<Fault>;
  latency: Latency | undefined;
  readonly #record: boolean;
  readonly validates: boolean;
  readonly #jitter: () => number;
  readonly #onError: (error: unknown) => void;
  #hasWarned = false;

  /** `botId` is the one from before a reset, which a bot that is logged in still has. */
  constructor(
    options: FakeOptions,
    origin: string,
    onError: (error: unknown) => void,
    botId?: string,
  ) {
    const { seed = 1, record = true, store = true, strict = false, permissions = false } = options;
    if ((strict || permissions) && !store) {
      throw new TypeError(
        `${strict ? "strict" : "permissions"} needs a fake whose store option is on`,
      );
    }
    this.now = options.now ?? currentMs;
    const memory = { enabled: store, strict, checksPermissions: permissions };
    this.world = new World(this.catalog, origin, this.now, memory, botId);
    this.limits = new Limits(this.catalog, options);
    // A stream each, so that adding a fault does not change the jitter.
    this.#jitter = seededRandom(seed);
    this.faults = new Rules(seededRandom(~seed), this.now);
    this.overrides = new Rules(seededRandom(seed ^ 0x5555_5555), this.now);
    this.latency = options.latency;
    this.#record = record;
    this.validates = options.validate ?? true;
    this.#onError = onError;
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<Exchange | void> {
    const upload = this.world.messages.uploads.get(request.url!);
    if (upload) return deliver(response, content(upload.contentType, upload.bytes), undefined);

    const { call, route, malformed } = await this.#read(request);
    const { latency } = this;
    if (latency) await travel(latency, this.#jitter());
    call.arrivedAtMs = this.now();
    call.interaction = this.world.interactions.isIn(call.params);
    call.name = route && nameOf(route, call);
    this.stats.requests++;
    if (this.#record) this.calls.push(call);

    const fault = this.faults.take(call);
    let answer =
      fault && strikesFirst(fault) ? undefined : await this.#answer(route, call, malformed);
    if (answer) this.#tally(call, answer);
    if (fault) {
      call.fault = fault.kind;
      this.stats.faults++;
      if (fault.kind === "server_error")
        answer = cloudflarePage(fault.status ?? 502, "Server error");
    }
    call.status = answer?.status;
    if (fault?.kind === "slow") await wait(fault.delayMs!);
    if (latency) await travel(latency, this.#jitter());
    deliver(response, answer, fault?.kind);
    return { call, answer };
  }

  async #read(
    request: IncomingMessage,
  ): Promise<{ call: Call; route: KnownRoute | undefined; malformed: Answer | undefined }> {
    const headers = request.headers as Call["headers"];
    const url = request.url!.replace(API_PREFIX, "");
    const call: Call = {
      name: undefined,
      method: request.method!,
      template: undefined,
      url,
      params: {},
      query: {},
      body: undefined,
      files: [],
      bytes: NO_BYTES,
      headers,
      reason: undefined,
      interaction: false,
      bucket: undefined,
      arrivedAtMs: 0,
      status: undefined,
      limitedBy: undefined,
      fault: undefined,
      applied: false,
    };
    const mark = url.indexOf("?");
    const match = this.catalog.match(call.method, mark < 0 ? url : url.slice(0, mark));
    const route = match?.route;
    if (match) {
      call.template = match.route.path;
      call.params = match.params;
    }
    if (mark >= 0) call.query = readQuery(url.slice(mark), route, this.catalog.schemas.types);
    const reason = headers["x-audit-log-reason"];
    if (reason !== undefined) call.reason = unescape(reason);

    let malformed: Answer | undefined;
    if (headers["transfer-encoding"] ?? Number(headers["content-length"])) {
      const type = headers["content-type"];
      // An upload that nobody could look at afterwards is not held in memory.
      const seen = this.#record || this.world.store.enabled || this.overrides.covers(route);
      const bytes = await readBytes(request, seen || !type?.startsWith("multipart/"));
      call.bytes = bytes;
      try {
        Object.assign(call, await readPayload(bytes, type));
      } catch {
        malformed = type?.includes("json")
          ? failure({
              status: 400,
              code: 50109,
              message: "The request body contains invalid JSON.",
            })
          : failure({ status: 400, code: 50035, message: "Invalid Form Body" });
      }
    }
    return { call, route, malformed };
  }

  async #answer(
    route: KnownRoute | undefined,
    call: Call,
    malformed: Answer | undefined,
  ): Promise<Answer> {
    const turnedAway =
      this.limits.blocked(route, call) ?? (route && this.world.credentials.refusal(route, call));
    if (turnedAway) return turnedAway;
    const verdict = this.limits.judge(route, call, this.world);
    if ("refusal" in verdict) return verdict.refusal;
    if (!route) {
      this.#warnOfUnknown(call);
      return failure({ status: 404 });
    }

    let answer: Answer;
    try {
      answer = malformed ?? (await this.#act(route, call));
    } catch (error) {
      if (error instanceof Refusal) {
        answer = failure(error.failure);
      } else {
        // Not a 5xx, which the client would retry.
        this.#onError(error);
        answer = failure({ status: 400, message: `The fake's handler threw: ${String(error)}` });
      }
    }
    call.applied = answer.status < 300 && answer.status !== 202;
    // A handler's own 429 is sent as written. A shared one also shows the room in the bucket.
    if (answer.status !== 429 || answer.headers["x-ratelimit-scope"] === "shared")
      answer.headers = { ...verdict.headers, ...answer.headers };
    return answer;
  }

  /** A call is checked before any override sees it, so that a handler cannot hide a bad body. */
  async #act(route: KnownRoute, call: Call): Promise<Answer> {
    const { world } = this;
    world.store.catchUp();
    // An upload that was not held in memory cannot be checked.
    const dropped =
      call.bytes.length === 0 && call.headers["content-type"]?.startsWith("multipart/");
    const body = this.validates && !dropped ? validate(world, route, call) : call.body;
    if (!world.store.checksPermissions) return this.#run(route, call, body);
    const context = contextOf(world, route, call, body);
    return withPermissions(context, body, (allowed) => this.#run(route, call, allowed));
  }

  async #run(route: KnownRoute, call: Call, body: unknown): Promise<Answer> {
    const { world } = this;
    const override = this.overrides.take(call);
    const overridden = override && (await this.#override(override, route, call));
    if (!overridden) return behave(world, route, call, body);
    if (overridden.status < 300) noteOverride(world, call, body);
    return overridden;
  }

  async #override(override: Override, route: KnownRoute, call: Call): Promise<Answer | undefined> {
    const given = await override(call);
    if (given === undefined) return undefined;
    if (given === null) return empty();
    if (given instanceof Uint8Array) return content("image/png", given);
    if (given instanceof Response) return fromResponse(given);
    if (route.operation.wire?.result === "text") return content("text/csv", given as string);
    const sketch = asJson(given);
    return json(overlay(sampleResult(this.world, route, call, sketch), sketch));
  }

  /** The answer stays Discord's bare 404, so the hint goes to the console. */
  #warnOfUnknown({ method, url }: Call): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    // The rest of the path may hold a token.
    const route = `${method} /${url.split(/[/?]/)[1] ?? ""}/…`;
    process.emitWarning(
      `The fake Discord answered 404 to a route that it does not know, ${route}. If the path and ` +
        `the base URL are right, add the route with fake.on("${route}", handler).`,
      { code: "ROUTECORD_UNKNOWN_ROUTE" },
    );
  }

  #tally(call: Call, { status, headers }: Answer): void {
    if (status === 429) this.stats.rateLimited++;
    if (call.limitedBy) this.stats.limitedBy[call.limitedBy]++;
    const counts = status === 429 && headers["x-ratelimit-scope"] !== "shared";
    if (counts || status === 401 || status === 403) {
      this.stats.invalid++;
      this.limits.countInvalid(call.arrivedAtMs);
    }
  }
}
