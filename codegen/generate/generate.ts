import { resolve } from "node:path";
import { readText } from "../../src/route-index/json-file.ts";
import { openCache } from "./cache.ts";
import { functionNamesIn } from "./function-names.ts";
import { type ImportExtension, importExtensionFor } from "./import-extension.ts";
import { applyChanges, currentText, findChanges } from "./output.ts";
import type { Counts } from "./plan.ts";
import type { InputFile } from "./render.ts";

export interface GenerateOptions {
  /** A path, or text that is already in memory. */
  readonly index: string | InputFile;
  readonly schemas: string | InputFile;
  readonly out: string;
  /** Where to write the route reference. Default: nowhere. */
  readonly reference?: string | undefined;
  /** Default: what the tsconfig.json nearest to `out` can take. */
  readonly importExtension?: ImportExtension | undefined;
  /** Only finds what is stale. */
  readonly check?: boolean | undefined;
}

export interface GenerateResult extends Counts {
  /** The absolute path of each file that was written or removed, or with `check` would be. */
  readonly changed: readonly string[];
  /** The functions that the earlier output had, and this one lacks. */
  readonly removed: readonly string[];
}

/** Brings `out` in line with the index. Nothing is written until every file has been rendered. */
export async function generate(options: GenerateOptions): Promise<GenerateResult> {
  const index = inputOf(options.index);
  const schemas = inputOf(options.schemas);
  const out = resolve(options.out);
  const reference = options.reference && resolve(options.reference);
  const importExtension = options.importExtension ?? importExtensionFor(out);

  const cache = openCache(out, [index.text, schemas.text, reference ?? "", importExtension]);
  const recalled = cache.recall();
  if (recalled !== undefined) return { ...recalled, changed: [], removed: [] };

  const { renderSdk } = await import("./render.ts");
  const sdk = await renderSdk(index, schemas, importExtension);
  const others = new Map(reference ? [[reference, sdk.reference]] : []);
  const changes = findChanges(out, sdk.files, others);
  const changed = [...changes.write, ...changes.remove];
  const kept = new Set(functionNamesIn(sdk.files.values()));
  const earlier = functionNamesIn(changed.map((path) => currentText(path) ?? ""));
  const removed = earlier.filter((name) => !kept.has(name)).toSorted();
  if (!options.check) applyChanges(changes);
  if (!options.check || changed.length === 0) cache.remember(changes.wanted, sdk.counts);
  return { ...sdk.counts, changed, removed };
}

function inputOf(input: string | InputFile): InputFile {
  return typeof input === "string" ? { file: input, text: readText(input) } : input;
}
