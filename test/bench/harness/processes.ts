import { execSync, fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import type { Reply } from "./serve.ts";

export const root = fileURLToPath(new URL("../../../", import.meta.url));

export function buildPackage(): void {
  execSync("npm run --silent build", { cwd: root, stdio: "inherit" });
}

const compiled = new Map<string, Promise<string>>();

/**
 * Turns a script into plain JavaScript that imports "routecord" from a checkout's dist/, so that
 * what is timed is the package as users get it, with no TypeScript loader in the process.
 */
export function compile(script: URL, checkout = root): Promise<string> {
  const name = `${basename(script.pathname, ".ts")}${checkout === root ? "" : ".baseline"}.js`;
  if (!compiled.has(name)) compiled.set(name, bundle(script, name, checkout));
  return compiled.get(name)!;
}

async function bundle(script: URL, name: string, checkout: string): Promise<string> {
  const outfile = fileURLToPath(new URL(`../dist/${name}`, import.meta.url));
  const { exports } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
  await build({
    entryPoints: [fileURLToPath(script)],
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
            const target = exports[path.replace("routecord", ".")];
            // An older checkout lacks some entry points, which its runs never import.
            const file = target && pathToFileURL(join(checkout, target.default ?? target)).href;
            return { path: file ?? path, external: true };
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

export interface ProcessOptions {
  /** Where "routecord" comes from. Default: this checkout. */
  checkout?: string | undefined;
  /** The file of a certificate that the process trusts. */
  trust?: string | undefined;
}

/** Runs a script that calls `serve`, in a process of its own. */
export async function startProcess<Served extends Functions>(
  script: URL,
  { checkout, trust }: ProcessOptions = {},
): Promise<Remote<Served>> {
  const child = fork(await compile(script, checkout), {
    // Node reads every root certificate at start when this is set, so only TLS runs have it.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: trust },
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
        child.send({ id, name, args }, (error) => error && reject(error));
      }),
    stop() {
      child.kill();
      return exited;
    },
  };
}
