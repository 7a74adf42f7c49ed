import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { run, succeed } from "../run.ts";

export const QUIET = ["--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"];

/** A user's project in a new folder of `parent`, with these packages installed. */
export async function createProject(parent: string, ...packages: string[]) {
  const root = mkdtempSync(join(parent, "project-"));
  const path = (file: string) => join(root, file);
  function write(file: string, content: unknown) {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(path(file), typeof content === "string" ? content : JSON.stringify(content));
  }
  write("package.json", { private: true, type: "module" });
  if (packages.length > 0) await succeed("npm", ["install", ...QUIET, ...packages], { cwd: root });

  // Without the checkout's paths and variables, which a user would not have.
  const options = { cwd: root, env: { PATH: process.env.PATH }, timeout: 60_000 };
  return {
    root,
    path,
    write,
    options,
    node: (...args: string[]) => succeed(process.execPath, args, options),
    routecord: (...args: string[]) => run(path("node_modules/.bin/routecord"), args, options),
  };
}

export type Project = Awaited<ReturnType<typeof createProject>>;
