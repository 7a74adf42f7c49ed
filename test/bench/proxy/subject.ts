// A process that holds one proxy, so that its CPU time and memory are its own.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { loopbackOrigin } from "../harness/peers.ts";
import { serve } from "../harness/serve.ts";

const NO_LIMIT = 1e9;

const subject = {
  /** Returns the proxy's origin. Ours runs with its metrics on. */
  async start(name: "routecord" | "@discordjs/proxy", upstreamUrl: string): Promise<string> {
    const upstream = loopbackOrigin(upstreamUrl);
    if (name === "routecord") {
      // The package exports no proxy, so this is bundled from the source, as dist/ is.
      const { startProxy } = await import("../../../src/proxy/proxy.ts");
      const limits = { globalPerSecond: NO_LIMIT, invalidBudget: NO_LIMIT };
      return (await startProxy({ port: 0, upstream, limits })).origin;
    }
    const { proxyRequests } = await import("@discordjs/proxy");
    const { REST } = await import("@discordjs/rest");
    const rest = new REST({ api: `${upstream}/api`, globalRequestsPerSecond: NO_LIMIT });
    const server = createServer(proxyRequests(rest));
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  },

  cpuMicroseconds() {
    const { user, system } = process.cpuUsage();
    return user + system;
  },

  memory() {
    gc!();
    gc!();
    return process.memoryUsage();
  },
};

export type Subject = typeof subject;
serve(subject);
