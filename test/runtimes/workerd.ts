import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import type { FakeDiscord } from "routecord/testing";
import { onTestFinished } from "vitest";
import type { Project } from "../package/project.ts";
import { bundleForWorkers } from "./bundle.ts";

const WORKERD = fileURLToPath(new URL("node_modules/.bin/workerd", import.meta.url));

/** Serves the project's worker.ts until the test ends. Whatever it fetches goes to the fake. */
export async function startWorker(project: Project, fake: FakeDiscord, compatibilityDate: string) {
  await bundleForWorkers({
    entryPoints: [project.path("worker.ts")],
    outfile: project.path("worker.js"),
    define: { BASE_URL: JSON.stringify(fake.baseUrl) },
  });
  project.write(
    "config.capnp",
    `using Workerd = import "/workerd/workerd.capnp";
     const config :Workerd.Config = (
       services = [
         (name = "main", worker = (
           modules = [(name = "worker.js", esModule = embed "worker.js")],
           compatibilityDate = "${compatibilityDate}",
           globalOutbound = "fake",
         )),
         (name = "fake", external = (address = "${new URL(fake.origin).host}", http = ())),
       ],
       sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
     );`,
  );
  const child = spawn(WORKERD, ["serve", "config.capnp", "--verbose", "--control-fd=3"], {
    ...project.options,
    stdio: ["ignore", "inherit", "pipe", "pipe"],
  });
  let log = "";
  child.stderr!.on("data", (chunk) => (log += chunk));
  const exited = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });

  const [line] = await Promise.race([
    once(createInterface(child.stdio[3] as Readable), "line"),
    exited.then(() => Promise.reject(new Error(`workerd did not start:\n${log}`))),
  ]);
  const origin = `http://127.0.0.1:${JSON.parse(line).port}`;
  return {
    log: () => log,
    async get(path: string) {
      const response = await fetch(origin + path, { signal: AbortSignal.timeout(30_000) });
      if (!response.ok) throw new Error(`The Worker answered ${response.status}:\n${log}`);
      return response.json();
    },
  };
}
