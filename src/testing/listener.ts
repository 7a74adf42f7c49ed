import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

/** A server on a loopback port, which can leave the port for a time and come back to it. */
export interface Listener {
  server: Server;
  origin: string;
  /** Resolves when connections are accepted again. */
  refuse(forMs: number): Promise<void>;
  /** Cuts a time of refusal short. */
  resume(): void;
  close(): Promise<void>;
}

export async function listen(port = 0): Promise<Listener> {
  // Timeouts are the client's to test: the server never ends a connection by itself.
  const server = createServer({
    keepAliveTimeout: 0,
    requestTimeout: 0,
    headersTimeout: 0,
    // Some HTTP clients offer an upgrade to HTTP/2 with an ordinary call.
    shouldUpgradeCallback: ({ headers }) => headers.upgrade?.toLowerCase() === "websocket",
  });
  let outage: { end: AbortController; over: Promise<void> } | undefined;
  let closed = false;

  // The server lets go of a socket once it is upgraded, but still waits for it to end.
  const upgraded = new Set<Duplex>();
  server.on("upgrade", (_, socket) => {
    upgraded.add(socket);
    socket.once("close", () => upgraded.delete(socket));
  });

  async function start(): Promise<void> {
    await once(server.listen({ host: "127.0.0.1", port, backlog: 4096 }), "listening");
    port = (server.address() as AddressInfo).port;
  }

  async function stop(): Promise<void> {
    const stopped = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    for (const socket of upgraded) socket.destroy();
    await stopped;
  }

  async function stayAway(forMs: number, signal: AbortSignal): Promise<void> {
    // The sleep rejects only when it is cut short.
    await Promise.allSettled([stop(), sleep(forMs, undefined, { signal })]);
    if (!closed) await start();
    outage = undefined;
  }

  await start();
  return {
    server,
    origin: `http://127.0.0.1:${port}`,
    refuse(forMs) {
      if (outage) throw new Error("The fake is already refusing connections");
      const end = new AbortController();
      outage = { end, over: stayAway(forMs, end.signal) };
      return outage.over;
    },
    resume: () => outage?.end.abort(),
    async close() {
      closed = true;
      outage?.end.abort();
      await outage?.over;
      await stop();
    },
  };
}
