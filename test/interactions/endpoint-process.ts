import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { transform } from "esbuild";
import type { FakeDiscord } from "routecord/testing";
import { onTestFinished } from "vitest";
import { ROOT } from "../types/compile.ts";

/**
 * Runs a program until the test ends. It can reach only the fake and `urls`, which it gets in its
 * environment. Its first line ends in its own URL.
 */
export async function startEndpoint(
  source: string,
  fake: FakeDiscord,
  urls: Record<string, string> = {},
): Promise<string> {
  const { code } = await transform(source, { loader: "ts" });
  const preload = ["--conditions=routecord-source", "--import", "./test/own-sockets-only.ts"];
  const child = spawn(process.execPath, [...preload, "--input-type=module", "--eval", code], {
    cwd: ROOT,
    env: {
      DISCORD_TOKEN: "test",
      DISCORD_PUBLIC_KEY: fake.publicKey,
      DISCORD_BASE_URL: fake.baseUrl,
      PORT: "0",
      ALLOWED_PORTS: [fake.baseUrl, ...Object.values(urls)].map((url) => new URL(url).port).join(),
      ...urls,
    },
  });
  onTestFinished(() => void child.kill());
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    once(child, "close").then(() => Promise.reject(new Error(`It did not start:\n${log}`))),
  ]);
  return line.split(" ").at(-1);
}
