import { fork, spawnSync } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import manifest from "../../../package.json" with { type: "json" };
import type { Reply } from "./serve.ts";

const root = new URL("../../../", import.meta.url);

export function buildPackage(): void {
  const { status, stdout } = spawnSync("npm run --silent build", { cwd: root, shell: true });
  if (status !== 0) console.warn(`The build reported errors:\n${String(stdout)}`);
}

const compiled = new Map<string, Promise<string>>();

/**
 * Turns a script into plain JavaScript that imports "routecord" from dist/, so that what is timed
 * is the package as users get it, with no TypeScript loader in the process.
 */
export function compile(script: URL): Promise<string> {
  const entry = fileURLToPath(script);
  if (!compiled.has(entry)) compiled.set(entry, bundle(entry));
  return compiled.get(entry)!;
}

async function bundle(entry: string): Promise<string> {
  const outfile = fileURLToPath(new URL(`../dist/${basename(entry, ".ts")}.js`, import.meta.url));
  const exported: Record<string, string | { default: string }> = manifest.exports;
  await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    plugins: [
      {
        name: "built-package",
        setup: (bundler) =>
          bundler.onResolve({ filter: /^routecord($|\/)/ }, ({ path }) => {
            const target = exported[path.replace("routecord", ".")]!;
            const file = typeof target === "string" ? target : target.default;
            return { path: new URL(file, root).href, external: true };
          }),
      },
    ],
  });
  return outfile;
}

type Functions = Record<string, (...args: never) => unknown>;

export interface Remote<Served extends Functions> {
  call<Name extends keyof Served>(
    name: Name,
    ...args: Parameters<Served[Name]>
  ): Promise<Awaited<ReturnType<Served[Name]>>>;
  stop(): Promise<void>;
}

/** Runs a script that calls `serve`, in a process of its own. */
export async function startProcess<Served extends Functions>(script: URL): Promise<Remote<Served>> {
  const child = fork(await compile(script), {
    execArgv: ["--expose-gc"],
    serialization: "advanced",
  });
  const pending = new Map<number, (reply: Omit<Reply, "id">) => void>();
  child.on("message", (reply: Reply) => pending.get(reply.id)?.(reply));
  const exited = once(child, "exit").then(() => {
    for (const settle of pending.values()) settle({ error: `${script.pathname} exited` });
  });
  return {
    call: (name, ...args) =>
      new Promise((resolve, reject) => {
        const id = pending.size;
        pending.set(id, ({ value, error }) =>
          error === undefined ? resolve(value as never) : reject(new Error(error)),
        );
        child.send({ id, name, args });
      }),
    stop() {
      child.kill();
      return exited;
    },
  };
}
