import { hash, randomBytes } from "node:crypto";
import { RedisClock } from "./clock.ts";
import { CONNECT_TIMEOUT_MS, type RedisConnection } from "./connection.ts";
import { StoreError } from "./store-error.ts";

/**
 * The only script: compare and set. A value is a checksum, then a JSON array; anything else counts as
 * nothing. Without a new value it only reads. It returns Redis's time and, if the checksum differs,
 * the current value.
 */
const SCRIPT = `
local time = redis.call('TIME')
local current = redis.pcall('GET', KEYS[1])
if type(current) == 'table' and not string.find(current.err, 'WRONGTYPE') then return current end
if type(current) ~= 'string' or string.find(current, '[^0-9a-z]') ~= 17 then current = '' end
if string.sub(current, 1, 16) ~= ARGV[1] then return {time[1], time[2], current} end
if ARGV[2] then redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end
return {time[1], time[2]}`;
const SCRIPT_SHA = hash("sha1", SCRIPT);
export const CHECKSUM_LENGTH = 16;

/** Redis counts as stalled once a command has taken this long. */
const STALL_MS = 500;
/**
 * Each call waits for Redis at least once, and holds its global slot meanwhile. Once every answer
 * has taken longer than this for `STALL_MS`, calls do better under local limits.
 */
const SLOW_MS = 200;
const RETRY_MS = 250;
/** The errors of a Redis that is set up rightly, but takes no writes for now. */
const NOT_WRITABLE = /\b(?:READONLY|OOM|MISCONF|NOREPLICAS)\b/;

/** `new` until Redis first answers; a failure before that is an error, and after it an outage. */
export type SessionState = "new" | "up" | "down";

/** One process's use of Redis, and its health. */
export class RedisSession {
  /** Names this process in records. */
  readonly id = randomBytes(6).toString("base64url");
  readonly clock = new RedisClock();
  state: SessionState = "new";
  /** Why the last command failed, with no password. */
  failure: StoreError | undefined;
  restoredAtMs = -Infinity;
  /** Close to the shortest of the recent ones, since a blocked event loop lengthens a few. */
  roundTripMs = 0;
  #slowSinceMs = Infinity;
  readonly #connection: RedisConnection;
  readonly #probeKey: string;
  readonly #listeners: (() => void)[] = [];
  #closes = 0;
  /** The next command may have to connect first. */
  #unopened = true;
  #retryTimer: NodeJS.Timeout | undefined;

  constructor(connection: RedisConnection, probeKey: string) {
    this.#connection = connection;
    this.#probeKey = probeKey;
  }

  /** Called when Redis goes away and when it is back. */
  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** Makes contact before any call does, so that a later failure is known to be an outage. */
  open(): void {
    if (this.state !== "new") return;
    const closes = this.#closes;
    this.#connection.whenUsable(() => {
      // The first call tries again, and reports what is wrong.
      if (closes === this.#closes) this.#establish().catch(() => {});
    });
  }

  /** Resolves to undefined if the key's checksum was `checksum`, and otherwise to its value. */
  async compareAndSet(
    key: string,
    checksum: string,
    ...write: [] | [value: string, ttlMs: number]
  ): Promise<string | undefined> {
    if (this.state === "down") throw this.failure;
    const closes = this.#closes;
    try {
      const limitMs = this.#unopened ? CONNECT_TIMEOUT_MS : STALL_MS;
      const run = () => this.#run(key, checksum, write);
      return await within(limitMs, this.state === "new" ? this.#establish().then(run) : run());
    } catch (error) {
      // We cut it off ourselves, and a client that is still open needs the answer.
      if (closes !== this.#closes) return this.compareAndSet(key, checksum, ...write);
      throw this.#fail(error);
    }
  }

  /** The next command connects afresh. */
  close(): void {
    clearTimeout(this.#retryTimer);
    this.#retryTimer = undefined;
    this.#closes++;
    this.#unopened = true;
    if (this.state === "down") this.state = "up";
    this.#connection.close();
  }

  async #establish(): Promise<void> {
    await this.#probe().catch((error: Error) => {
      if (!NOT_WRITABLE.test(error.message)) throw error;
    });
    if (this.state === "new") this.state = "up";
  }

  /** Writes, because a server that is full or read-only, or a user without rights, can still read. */
  #probe(): Promise<unknown> {
    return this.#run(`${this.#probeKey}:${this.id}`, "", ["", 1]);
  }

  async #run(
    key: string,
    checksum: string,
    write: (string | number)[],
  ): Promise<string | undefined> {
    const client = await this.#connection.client();
    const askedAtMs = performance.now();
    const reply = await client
      .evalsha(SCRIPT_SHA, 1, key, checksum, ...write)
      .catch((error: Error) => {
        if (!error.message.startsWith("NOSCRIPT")) throw error;
        return client.eval(SCRIPT, 1, key, checksum, ...write);
      })
      .catch((error: Error) => {
        if (/\bREADONLY\b/.test(error.message)) this.#connection.reconnect();
        throw error;
      });
    this.#unopened = false;
    const [seconds, microseconds, current] = reply as [string, string, string?];
    const answeredAtMs = performance.now();
    const redisMs = Number(seconds) * 1_000 + Number(microseconds) / 1_000;
    this.clock.sample(redisMs, askedAtMs, answeredAtMs);
    this.#timeAnswer(askedAtMs, answeredAtMs);
    return current;
  }

  #timeAnswer(askedAtMs: number, answeredAtMs: number): void {
    const tripMs = answeredAtMs - askedAtMs;
    this.roundTripMs = Math.min(tripMs, this.roundTripMs + (tripMs - this.roundTripMs) / 4);
    this.#slowSinceMs = tripMs > SLOW_MS ? Math.min(this.#slowSinceMs, answeredAtMs) : Infinity;
    if (this.state === "up" && askedAtMs - this.#slowSinceMs > STALL_MS)
      this.#fail(new Error(`its answers take more than ${SLOW_MS} ms`));
  }

  #fail(error: unknown): StoreError {
    // The first failure of an outage names its cause.
    if (this.state === "down") return this.failure!;
    // Only the message is kept: ioredis puts the failed command, password and all, on its errors.
    const { message, code } = error as NodeJS.ErrnoException;
    const reason = (message || String(code)).replace(/, with args beginning with.*/s, "");
    this.failure =
      error instanceof StoreError
        ? error
        : new StoreError(`${this.#connection.label} cannot be used: ${reason}`);
    if (this.state === "up") {
      this.#become("down");
      this.#retryLater();
    }
    return this.failure;
  }

  #retryLater(): void {
    const timer = setTimeout(() => {
      const askedAtMs = performance.now();
      const conclude = (answered: boolean): void => {
        if (this.#retryTimer !== timer) return;
        if (!answered || performance.now() - askedAtMs > SLOW_MS) return this.#retryLater();
        this.restoredAtMs = performance.now();
        this.#become("up");
      };
      this.#probe().then(
        () => conclude(true),
        () => conclude(false),
      );
    }, RETRY_MS).unref();
    this.#retryTimer = timer;
  }

  #become(state: SessionState): void {
    this.state = state;
    for (const listener of this.#listeners) listener();
  }
}

function within<Result>(limitMs: number, work: Promise<Result>): Promise<Result> {
  const { promise: late, reject } = Promise.withResolvers<never>();
  // After a blocked event loop, timers run before the socket is read; the reply may be there.
  const timer = setTimeout(
    () => setImmediate(reject, new Error(`no answer in ${limitMs} ms`)),
    limitMs,
  );
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
