import { execFile, type ExecFileOptions } from "node:child_process";

export interface Finished {
  /** The exit code, or else the signal that ended it. */
  status: number | string;
  stdout: string;
  stderr: string;
}

/** Runs a program to its end, without blocking a fake that it calls. */
export function run(file: string, args: string[], options: ExecFileOptions = {}) {
  return new Promise<Finished>((resolve) => {
    const child = execFile(file, args, { ...options, encoding: "utf8" }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal ?? 1) : 0, stdout, stderr }),
    );
    child.stdin?.end();
  });
}

/** Resolves to what the program printed, and rejects with that if it fails. */
export async function succeed(file: string, args: string[], options?: ExecFileOptions) {
  const { status, stdout, stderr } = await run(file, args, options);
  if (status === 0) return stdout;
  throw new Error(`${[file, ...args].join(" ")} ended with ${status}:\n${stdout}${stderr}`);
}
