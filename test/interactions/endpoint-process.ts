import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { transform } from "esbuild";
import type { FakeDiscord } from "routecord/testing";
import { onTestFinished } from "vitest";
import { ROOT } from "../types/compile.ts";

/** Runs a program that can reach only the fake, until the test ends. Its first line ends in its URL. */
export async function startEndpoint(source: string, fake: FakeDiscord): Promise<string> {
  const { code } = await transform(source, { loader: "ts" });
  const preload = ["--conditions=routecord-source", "--import", "./test/own-sockets-only.ts"];
  const child = spawn(process.execPath, [...preload, "--input-type=module", "--eval", code], {
    cwd: ROOT,
    env: {
      DISCORD_TOKEN: "test",
      DISCORD_PUBLIC_KEY: fake.publicKey,
      DISCORD_BASE_URL: fake.baseUrl,
      PORT: "0",
      ALLOWED_PORTS: new URL(fake.baseUrl).port,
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
