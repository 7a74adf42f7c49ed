import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/**
 * Passes connections on to `upstream`. `afterMs` from the first of them it drops them all, and
 * refuses new ones for `forMs`.
 */
export async function startOutage(upstream: string, afterMs: number, forMs: number) {
  const server = createServer({ noDelay: true });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  // While this connection is open, the system gives the port to no other server.
  const placeholder = connect(port, "127.0.0.1");
  await once(server, "connection");

  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    const onward = connect({
      port: Number(new URL(upstream).port),
      host: "127.0.0.1",
      noDelay: true,
    });
    sockets.add(socket);
    socket.pipe(onward).pipe(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket) && onward.destroy());
    onward.on("error", () => socket.destroy());
  });

  function goDown() {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
  let timer: NodeJS.Timeout | undefined;
  server.once("connection", () => {
    timer = setTimeout(() => {
      goDown();
      timer = setTimeout(() => server.listen(port, "127.0.0.1"), forMs);
    }, afterMs);
  });

  return {
    baseUrl: `http://127.0.0.1:${port}/api/v10`,
    close() {
      clearTimeout(timer);
      goDown();
      placeholder.destroy();
    },
  };
}
