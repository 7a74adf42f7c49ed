import { createServer } from "node:http";
import worker, { verdict } from "./worker.ts";

const hostname = "127.0.0.1";
const announce = ({ port }) => console.log(`http://${hostname}:${port}`);

const servers = {
  "Deno.serve": () => Deno.serve({ hostname, port: 0, onListen: announce }, worker.fetch),
  "Bun.serve": () => announce(Bun.serve({ hostname, port: 0, fetch: worker.fetch })),
  "node:http"() {
    const server = createServer((request, response) => {
      void verdict(request, request.url).then((text) => response.end(text));
    });
    server.listen(0, hostname, () => announce(server.address()));
  },
};
servers[process.argv[2]]();
