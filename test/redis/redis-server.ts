import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { tmpdir } from "node:os";

export const hasRedis = spawnSync("redis-server", ["--version"]).status === 0;

if (!hasRedis) {
  if (process.env.REQUIRE_REDIS)
    throw new Error("REQUIRE_REDIS is set, but redis-server is not on the PATH");
  console.warn("Skipping the tests that need Redis: redis-server is not on the PATH.");
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

/** A Redis of our own on a free loopback port, which keeps nothing on disk. */
export async function startRedis(...settings: string[]) {
  const port = await freePort();
  const args = [
    "--port",
    String(port),
    "--bind",
    "127.0.0.1",
    "--save",
    "",
    "--dir",
    tmpdir(),
    ...settings,
  ];
  async function launch() {
    const server = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
    await new Promise<void>((resolve, reject) => {
      let log = "";
      server.stdout.on("data", (chunk) => (log += chunk).includes("Ready to accept") && resolve());
      server.on("exit", () => reject(new Error(`redis-server did not start:\n${log}`)));
    });
    return server;
  }
  let server = await launch();
  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    async stop() {
      if (server.kill("SIGKILL")) await once(server, "exit");
    },
    async start() {
      server = await launch();
    },
    pause: () => server.kill("SIGSTOP"),
    resume: () => server.kill("SIGCONT"),
  };
}
