import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Runs an ES module, in which `createClient` is imported, as a process. `child` is that process. */
export function runProgram(source, { flags = [], env = {} } = {}) {
  const program = `import { createClient } from "routecord";\n${source}`;
  const args = [...flags, "-C", "routecord-source", "--input-type=module", "-e", program];
  const options = { env: { ...process.env, ...env }, cwd: import.meta.dirname, timeout: 25_000 };
  return promisify(execFile)(process.execPath, args, options);
}
