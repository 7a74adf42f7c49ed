import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const manifest = createRequire(import.meta.url).resolve("typescript/package.json");

/** Runs the type checker on a project, and resolves to its errors: none is `""`. */
export function compile(project: string): Promise<string> {
  const args = [join(dirname(manifest), "bin/tsc"), "--noEmit", "--pretty", "false", "-p", project];
  return new Promise((resolve) => {
    execFile(process.execPath, args, (error, stdout) => {
      resolve(error ? stdout || error.message : "");
    });
  });
}
