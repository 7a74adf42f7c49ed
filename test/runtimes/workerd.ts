import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

const WORKERD = fileURLToPath(new URL("node_modules/.bin/workerd", import.meta.url));

/** Serves the bundle worker.js in `directory`. Whatever it fetches goes to `upstream`. */
export async function startWorkerd(directory: string, upstream: string, compatibilityDate: string) {
  writeFileSync(
    join(directory, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
     const config :Workerd.Config = (
       services = [
         (name = "main", worker = (
           modules = [(name = "worker.js", esModule = embed "worker.js")],
           compatibilityDate = "${compatibilityDate}",
           globalOutbound = "fake",
         )),
         (name = "fake", external = (address = "${new URL(upstream).host}", http = ())),
       ],
       sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
     );`,
  );
  const child = spawn(WORKERD, ["serve", "config.capnp", "--verbose", "--control-fd=3"], {
    cwd: directory,
    // It warns about a PWD that is not its directory.
    env: { PATH: process.env.PATH },
    stdio: ["ignore", "inherit", "pipe", "pipe"],
  });
  let log = "";
  child.stderr!.on("data", (chunk) => (log += chunk));
  const exited = once(child, "close");

  const [line] = await Promise.race([
    once(createInterface(child.stdio[3] as Readable), "line"),
    exited.then(() => Promise.reject(new Error(`workerd did not start:\n${log}`))),
  ]);
  const origin = `http://127.0.0.1:${JSON.parse(line).port}`;
  return {
    pid: child.pid!,
    log: () => log,
    async stop() {
      child.kill("SIGKILL");
      await exited;
    },
    async get(path: string) {
      const response = await fetch(origin + path, { signal: AbortSignal.timeout(60_000) });
      if (!response.ok) throw new Error(`The Worker answered ${response.status}:\n${log}`);
      return response.json();
    },
  };
}
