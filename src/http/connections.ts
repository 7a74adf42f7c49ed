import type { Socket } from "node:net";
import timers from "node:timers";
// undici's main entry installs a global dispatcher, which changes the program's own `fetch`, and
// takes three times as long to load as these two modules. A test guards their paths.
import buildConnector from "undici/lib/core/connect.js";
import Client from "undici/lib/dispatcher/client.js";

/** Cloudflare closes an idle connection after 400 s, and some gateways forget one after 240 s. */
const KEEP_ALIVE_MS = 230_000;
/** The network may drop an idle connection with no word. undici's own agent trusts one this long. */
const TRUSTED_MS = 4000;
/** TCP probes keep a gateway from forgetting an idle connection, and find one that is dead. */
const TCP_PROBE_AFTER_MS = 15_000;

/** A test's fake timers replace the global one. */
const realSetImmediate = timers.setImmediate;

export interface Connection {
  readonly origin: string;
  readonly client: Client;
  socket: Socket | undefined;
  /** On the wall clock, which runs on while a process is frozen, as a serverless one is. */
  idleSinceMs: number;
  /** When it was taken, it had idled for so long that it may be dead. */
  isStale: boolean;
}

/**
 * Idle connections by origin, the last used on top, shared by every client in the process.
 * undici's own Pool counts a connection as busy until the next turn of the event loop, so a call
 * made right after an answer would pay for a second handshake.
 */
const idle = new Map<string, Connection[]>();
/** undici caches TLS sessions by weak references, so a garbage collection would lose them. */
const heldSessions = new Map<string, Buffer>();
/** One connector serves all connections, so that they resume one another's TLS sessions. */
let connector: ReturnType<typeof buildConnector> | undefined;

/** The caller must release or destroy it. */
export function takeConnection(origin: string, mayBeStale: boolean): Connection {
  const stack = idle.get(origin);
  const newest = stack?.at(-1);
  if (!stack || !newest) return open(origin);
  const idleMs = Date.now() - newest.idleSinceMs;
  // Its own timer may have had no chance to run.
  if (idleMs >= KEEP_ALIVE_MS) closeIdle(origin);
  else if (idleMs <= TRUSTED_MS || mayBeStale) {
    newest.isStale = idleMs > TRUSTED_MS;
    return stack.pop()!;
  }
  // Or a write every few seconds would leave dozens open. One stays for a read that comes meanwhile.
  else if (stack.length > 1) void stack.shift()!.client.destroy();
  return open(origin);
}

/**
 * Calls `use` when the connection can be written to, with it or with one that replaces it.
 *
 * A write on a socket that the server has closed has an unknown outcome, so the socket must be
 * polled first. undici waits for one immediate, which from an I/O callback comes before the next
 * poll. With this one, there are two.
 */
export function whenPolled(connection: Connection, use: (connection: Connection) => void): void {
  // Under fake timers undici's immediate never comes, and only a new connection does without it.
  let immediatesRun = setImmediate === realSetImmediate;
  if (!immediatesRun) setImmediate(() => (immediatesRun = true));
  realSetImmediate(() => {
    if (immediatesRun) return use(connection);
    void connection.client.destroy();
    use(open(connection.origin));
  });
}

/** An idle connection does not hold the process open. One that was not used keeps its age. */
export function releaseConnection(connection: Connection, wasUsed: boolean): void {
  if (wasUsed) connection.idleSinceMs = Date.now();
  idle.getOrInsert(connection.origin, []).push(connection);
}

export function closeIdle(origin: string): void {
  for (const { client } of idle.get(origin)?.splice(0) ?? []) void client.destroy();
}

function open(origin: string): Connection {
  const client = new Client(origin, {
    connect: (options, callback) => void (connection.socket = connect(options, callback)),
    allowH2: false,
    keepAliveTimeout: KEEP_ALIVE_MS,
    keepAliveMaxTimeout: KEEP_ALIVE_MS,
  }).on("disconnect", () => {
    const stack = idle.get(origin) ?? [];
    const at = stack.indexOf(connection);
    if (at >= 0) stack.splice(at, 1);
    if (stack.length === 0) idle.delete(origin);
  });
  const connection: Connection = {
    origin,
    client,
    socket: undefined,
    idleSinceMs: Date.now(),
    isStale: false,
  };
  return connection;
}

function connect(options: buildConnector.Options, callback: buildConnector.Callback): Socket {
  connector ??= buildConnector({ allowH2: false, keepAliveInitialDelay: TCP_PROBE_AFTER_MS });
  const socket = connector(options, callback) as unknown as Socket;
  return socket.on("session", (session: Buffer) => heldSessions.set(options.hostname, session));
}
