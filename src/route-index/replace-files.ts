import {
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

/**
 * Gives each file its new text. All are written aside before any is renamed into place, so a full
 * disk or a denied write leaves the old ones whole. A file keeps its mode, and a link its target.
 */
export function replaceFiles(files: Iterable<readonly [path: string, text: string]>): void {
  const drafts = new Map<string, string>();
  try {
    for (const [path, text] of files) {
      const exists = existsSync(path);
      const target = exists ? realpathSync(path) : path;
      const draft = `${target}.${process.pid}.tmp`;
      mkdirSync(dirname(target), { recursive: true });
      drafts.set(draft, target);
      writeFileSync(draft, text, exists ? { mode: statSync(target).mode } : {});
    }
    for (const [draft, target] of drafts) renameSync(draft, target);
  } finally {
    for (const draft of drafts.keys()) rmSync(draft, { force: true });
  }
}
