// Stands in for Cloudflare: TLS, HTTP/1.1 or HTTP/2, and a price for each new connection.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { createSecureServer } from "node:http2";
import { type AddressInfo, createServer, type Socket } from "node:net";
import type { Certificate } from "./certificate.ts";

/** HTTP/2's own headers, and those that describe one connection only. */
const NOT_FORWARDED = /^(:|connection$|keep-alive$|transfer-encoding$)/;

const forwarded = (headers: object) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_FORWARDED.test(name)));

/**
 * A new connection waits two round trips of `tripMs`, one for TCP and one for TLS 1.3. Requests
 * wait for nothing here, since the fake's latency covers their whole way.
 */
export async function startEdge(upstream: string, certificate: Certificate, tripMs: number) {
  const agent = new Agent({ keepAlive: true });
  const options = {
    key: readFileSync(certificate.keyFile),
    cert: readFileSync(certificate.file),
    allowHTTP1: true,
    // Node would close an idle connection after 5 s. Cloudflare keeps it for 400, and sends no hint.
    http1Options: { keepAliveTimeout: 0 },
  };
  const secure = createSecureServer(options, (incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const onward = request(upstream, { agent, method, path, headers: forwarded(headers) });
    onward.on("response", (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode!, forwarded(answer.headers)));
    });
    onward.on("error", () => outgoing.destroy());
    incoming.pipe(onward);
  });

  const sockets: Socket[] = [];
  const server = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => {
    sockets.push(socket);
    setTimeout(() => secure.emit("connection", socket), 2 * tripMs);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    baseUrl: `https://127.0.0.1:${(server.address() as AddressInfo).port}/api/v10`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
      agent.destroy();
    },
  };
}
