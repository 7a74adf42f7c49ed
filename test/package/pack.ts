import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { succeed } from "../run.ts";
import { ROOT } from "../types/compile.ts";

export interface Packed {
  /** Holds the rest, and is deleted afterwards. */
  directory: string;
  /** A git repository with the working tree as its one commit. */
  repository: string;
  tarball: string;
  files: string[];
}

declare module "vitest" {
  interface ProvidedContext {
    packed: Packed;
  }
}

/** Packs a copy of the working tree, so that the checkout's dist/ is neither used nor disturbed. */
export async function pack(): Promise<Packed> {
  const directory = mkdtempSync(join(tmpdir(), "routecord-package-"));
  const repository = join(directory, "repository");
  const git = (cwd: string, ...args: string[]) => succeed("git", args, { cwd });

  const listed = await git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of listed.split("\0")) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
  }
  const settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
  await git(repository, "init");
  await git(repository, "add", "--all");
  await git(repository, ...settings.flatMap((pair) => ["-c", pair]), "commit", "-m", "Copy");

  symlinkSync(join(ROOT, "node_modules"), join(repository, "node_modules"), "junction");
  // An earlier build's leftover, which must not be shipped.
  mkdirSync(join(repository, "dist"));
  await writeFile(join(repository, "dist/stale.js"), "");
  const report = await succeed("npm", ["pack", "--json", "--silent"], { cwd: repository });
  // npm 11 prints a list, and npm 12 an object with a key for each package.
  const [{ filename, files }] = Object.values(JSON.parse(report)) as [
    { filename: string; files: { path: string }[] },
  ];
  return {
    directory,
    repository,
    tarball: join(repository, filename),
    files: files.map(({ path }) => path),
  };
}

export async function setup(project: TestProject) {
  const packed = await pack();
  project.provide("packed", packed);
  return () => rmSync(packed.directory, { recursive: true, force: true });
}
