// Loaded first into a process that runs an example. It can then connect only to its own servers and
// to the ports of 127.0.0.1 in ALLOWED_PORTS, whatever default host its code falls back to.
import { type AddressInfo, Server, Socket } from "node:net";

const allowed = new Set(process.env.ALLOWED_PORTS?.split(",").map(Number));

Server.prototype.emit = new Proxy(Reflect.get(Server.prototype, "emit"), {
  apply(emit, server: Server, args) {
    if (args[0] === "listening") allowed.add((server.address() as AddressInfo).port);
    return Reflect.apply(emit, server, args);
  },
});

// TLS, undici, fetch and ioredis all come through here, before any name is looked up.
Socket.prototype.connect = new Proxy(Reflect.get(Socket.prototype, "connect"), {
  apply(connect, socket: Socket, args) {
    const [first, second] = args.flat();
    const { host, port, path } = typeof first === "object" ? first : { port: first, host: second };
    if (!path && host === "127.0.0.1" && allowed.has(Number(port))) {
      return Reflect.apply(connect, socket, args);
    }
    const error = new Error(`A test may not connect to ${path || `${host}:${port}`}`);
    process.nextTick(() => socket.destroy(error));
    return socket;
  },
});
