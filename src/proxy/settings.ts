import { DEFAULT_BASE_URL, DEFAULT_RETRIES, DEFAULT_TIMEOUT_MS } from "../client/create-client.ts";
import type { Limits } from "../limiter/core/protocol/protocol.ts";
import type { Store } from "../limiter/store.ts";

export const MIB = 2 ** 20;

export interface ProxySettings {
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  /** The one origin that requests go to. */
  readonly upstream: string;
  /** An undici dispatcher to send through. Default: this package's own connections. */
  readonly dispatcher?: object | undefined;
  /** The same for each identity. */
  readonly limits?: Partial<Limits> | undefined;
  /** Default: one in memory, for this proxy alone. */
  readonly store?: Store | undefined;
  /** For one attempt upstream, and for a caller that has stopped sending or reading. */
  readonly timeoutMs: number;
  readonly retries: number;
  /** Lets one request serve identical reads, or edits that a limit holds back. */
  readonly merge: boolean;
  /** A longer rate-limit pause is handed to the caller as a 429. */
  readonly maxWaitMs: number;
  /** A request that has not left after this long is handed back as a 429. */
  readonly maxQueueMs: number;
  readonly maxBodyBytes: number;
  /** Request bodies, and answers until their callers have read them. */
  readonly maxBufferedBytes: number;
  /** Gets what an operator should know of. No line holds a secret. */
  readonly log: (line: string) => void;
}

export const DEFAULT_SETTINGS: ProxySettings = {
  host: "127.0.0.1",
  port: 8080,
  upstream: new URL(DEFAULT_BASE_URL).origin,
  timeoutMs: DEFAULT_TIMEOUT_MS,
  retries: DEFAULT_RETRIES,
  merge: true,
  // Discord libraries give up on a request after 15 s, but wait out a 429 of any length.
  maxWaitMs: 10_000,
  maxQueueMs: 10_000,
  maxBodyBytes: 128 * MIB,
  maxBufferedBytes: 512 * MIB,
  log: console.error,
};
