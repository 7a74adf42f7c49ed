import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { currentText } from "./output.ts";
import type { Counts } from "./plan.ts";
import { peerManifests } from "./tools.ts";

interface Memo {
  /** Covers the inputs, the generator's own code and its tools' versions. */
  inputs: string;
  /** The digest of each output file, by its absolute path. */
  outputs: Record<string, string>;
  counts: Counts;
}

export interface Cache {
  /** The counts, if the last run had these inputs and its output is untouched. */
  recall(): Counts | undefined;
  remember(outputs: ReadonlyMap<string, string>, counts: Counts): void;
}

/**
 * Lets an unchanged run finish without loading ts-morph or prettier. It holds digests only, and
 * lives in `node_modules/.cache` so that the output does not depend on how routecord is installed.
 */
export function openCache(out: string, inputs: readonly string[]): Cache {
  const peers = peerManifests();
  const tools = [...generatorFiles(), ...peers].map((file) => readFileSync(file, "utf8"));
  const fingerprint = digest(...inputs, ...tools);
  const file = join(peers[0] ?? "", "../../.cache/routecord", `${digest(out)}.json`);
  return {
    recall() {
      try {
        const memo = JSON.parse(readFileSync(file, "utf8")) as Memo;
        const untouched = ([path, expected]: [string, string]): boolean =>
          digest(currentText(path) ?? "") === expected;
        const fresh = memo.inputs === fingerprint && Object.entries(memo.outputs).every(untouched);
        return fresh ? memo.counts : undefined;
      } catch {
        return undefined;
      }
    },
    remember(outputs, counts) {
      const digests = [...outputs].map(([path, text]): [string, string] => [path, digest(text)]);
      const memo: Memo = { inputs: fingerprint, outputs: Object.fromEntries(digests), counts };
      try {
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, JSON.stringify(memo));
      } catch {
        // A read-only install only loses the shortcut.
      }
    },
  };
}

/** The code that decides the output. As built, all of it is bundled into this module's own folder. */
function generatorFiles(): string[] {
  const self = fileURLToPath(import.meta.url);
  const extension = extname(self);
  const codeIn = (directory: string): string[] =>
    readdirSync(directory)
      .filter((name) => name.endsWith(extension))
      .toSorted()
      .map((name) => join(directory, name));
  return [
    ...codeIn(dirname(self)),
    ...codeIn(join(self, "../../../src/errors")),
    ...codeIn(join(self, "../../../src/route-index")),
    ...codeIn(join(self, "../../../src/routing")),
  ];
}

function digest(...parts: readonly string[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex");
}
