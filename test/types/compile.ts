import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { run } from "../run.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const manifest = createRequire(import.meta.url).resolve("typescript/package.json");

/** Runs the type checker on a project, and resolves to its errors: none is `""`. */
export async function compile(project: string): Promise<string> {
  const args = [join(dirname(manifest), "bin/tsc"), "--noEmit", "--pretty", "false", "-p", project];
  const { status, stdout, stderr } = await run(process.execPath, args);
  return status === 0 ? "" : stdout || stderr || `tsc ended with ${status}`;
}
