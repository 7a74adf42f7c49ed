import type { Socket } from "node:net";
import timers from "node:timers";
// undici's main entry installs a global dispatcher, which changes the program's own `fetch`, and
// takes three times as long to load as these two modules. package.json pins undici's version.
import buildConnector from "undici/lib/core/connect.js";
import Client from "undici/lib/dispatcher/client.js";

/** Cloudflare closes an idle connection after 400 s, and some gateways forget one after 240 s. */
const KEEP_ALIVE_MS = 230_000;
/** TCP probes keep a gateway from forgetting an idle connection, and find one that is dead. */
const TCP_PROBE_AFTER_MS = 30_000;

/** A test's fake timers replace the global one. */
const realSetImmediate = timers.setImmediate;

interface IdleConnection {
  readonly connection: Client;
  /** On the wall clock, which runs on while a process is frozen, as a serverless one is. */
  readonly sinceMs: number;
}

/**
 * Idle connections by origin, the last used on top, shared by every client in the process.
 * undici's own Pool counts a connection as busy until the next turn of the event loop, so a call
 * made right after an answer would pay for a second handshake.
 */
const idle = new Map<string, IdleConnection[]>();
/** undici caches TLS sessions by weak references, so a garbage collection would lose them. */
const heldSessions = new Map<string, Buffer>();
let connector: ReturnType<typeof buildConnector> | undefined;

/**
 * Hands a connection to `use`, which must release or destroy it.
 *
 * A write on a socket that the server has closed has an unknown outcome, so the socket must be
 * polled first. undici waits for one immediate, which from an I/O callback comes before the next
 * poll. With this one, there are two.
 */
export function withConnection(origin: string, use: (connection: Client) => void): void {
  // Under fake timers undici's immediate never comes, and only a new connection does without it.
  let immediatesRun = setImmediate === realSetImmediate;
  if (!immediatesRun) setImmediate(() => (immediatesRun = true));
  realSetImmediate(() => use(takeConnection(origin, immediatesRun)));
}

function takeConnection(origin: string, canReuse: boolean): Client {
  const newest = idle.get(origin)?.pop();
  // Its own timer may have had no chance to run.
  if (newest && canReuse && Date.now() - newest.sinceMs < KEEP_ALIVE_MS) return newest.connection;
  void newest?.connection.destroy();
  return open(origin);
}

/** An idle connection does not hold the process open. */
export function releaseConnection(origin: string, connection: Client): void {
  const stack = idle.get(origin) ?? [];
  stack.push({ connection, sinceMs: Date.now() });
  idle.set(origin, stack);
}

function open(origin: string): Client {
  const connection = new Client(origin, {
    connect,
    allowH2: false,
    keepAliveTimeout: KEEP_ALIVE_MS,
    keepAliveMaxTimeout: KEEP_ALIVE_MS,
  });
  return connection.on("disconnect", () => {
    const stack = idle.get(origin) ?? [];
    const at = stack.findIndex((entry) => entry.connection === connection);
    if (at >= 0) stack.splice(at, 1);
    if (stack.length === 0) idle.delete(origin);
  });
}

/** One connector serves all connections, so that they resume one another's TLS sessions. */
function connect(options: buildConnector.Options, callback: buildConnector.Callback): void {
  connector ??= buildConnector({ allowH2: false, keepAliveInitialDelay: TCP_PROBE_AFTER_MS });
  const socket = connector(options, callback) as unknown as Socket;
  socket.on("session", (session: Buffer) => heldSessions.set(options.hostname, session));
}
