import type { Dispatcher } from "undici";
// undici's main entry installs a global dispatcher, which changes the program's own `fetch`, and
// takes three times as long to load as these two modules.
import buildConnector from "undici/lib/core/connect.js";
import Client from "undici/lib/dispatcher/client.js";

const KEEP_ALIVE_MS = 30_000;
/** A connection used more recently than this is taken to be open. */
const FRESH_MS = 10;

export class Connection extends Client {
  /** On the wall clock, which runs on while a process is frozen, as a serverless one is. */
  idleSinceMs = Infinity;

  /**
   * A write on a socket that the server has closed has an unknown outcome. undici waits for one
   * immediate, which from an I/O callback comes before the socket is polled again; two do not.
   */
  send(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): void {
    if (Date.now() - this.idleSinceMs < FRESH_MS) this.dispatch(options, handler);
    else setImmediate(() => this.dispatch(options, handler));
  }
}

/**
 * Idle connections by origin, the last used on top, shared by every client in the process.
 * undici's own Pool counts a connection as busy until the next turn of the event loop, so a call
 * made right after an answer would pay for a second handshake.
 */
const idle = new Map<string, Connection[]>();
let connector: ReturnType<typeof buildConnector> | undefined;

export function takeConnection(origin: string): Connection {
  const connection = idle.get(origin)?.pop();
  if (connection && Date.now() - connection.idleSinceMs < KEEP_ALIVE_MS) return connection;
  // Its own timer had no chance to run.
  void connection?.destroy();
  return open(origin);
}

/** An idle connection does not hold the process open. */
export function releaseConnection(origin: string, connection: Connection): void {
  connection.idleSinceMs = Date.now();
  const stack = idle.get(origin);
  if (stack) stack.push(connection);
  else idle.set(origin, [connection]);
}

function open(origin: string): Connection {
  // One connector for all, so that TLS sessions are resumed.
  connector ??= buildConnector({ allowH2: false });
  const connection = new Connection(origin, {
    connect: connector,
    allowH2: false,
    keepAliveTimeout: KEEP_ALIVE_MS,
  });
  return connection.on("disconnect", () => {
    const stack = idle.get(origin);
    const at = stack?.indexOf(connection) ?? -1;
    if (at >= 0) stack?.splice(at, 1);
    if (stack?.length === 0) idle.delete(origin);
  });
}
