// undici's main entry installs a global dispatcher, which changes the program's own `fetch`, and
// takes three times as long to load as these two modules.
import buildConnector from "undici/lib/core/connect.js";
import Client from "undici/lib/dispatcher/client.js";

const KEEP_ALIVE_MS = 30_000;

/**
 * Idle connections by origin, the last used on top, shared by every client in the process.
 * undici's own Pool counts a connection as busy until the next turn of the event loop, so a call
 * made right after an answer would pay for a second handshake.
 */
const idle = new Map<string, Client[]>();
let connector: ReturnType<typeof buildConnector> | undefined;

export function takeConnection(origin: string): Client {
  return idle.get(origin)?.pop() ?? open(origin);
}

/** An idle connection does not hold the process open. */
export function releaseConnection(origin: string, connection: Client): void {
  const stack = idle.get(origin);
  if (stack) stack.push(connection);
  else idle.set(origin, [connection]);
}

function open(origin: string): Client {
  // One connector for all, so that TLS sessions are resumed.
  connector ??= buildConnector({ allowH2: false });
  const connection = new Client(origin, {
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
