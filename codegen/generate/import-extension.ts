import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { InputError } from "../../src/route-index/input-error.ts";
import { readText } from "../../src/route-index/json-file.ts";

/** How the SDK's files name each other. */
export type ImportExtension = "ts" | "js";

interface Tsconfig {
  extends?: string | string[];
  compilerOptions?: Record<string, unknown>;
}

/** Node needs `.ts`, so that is the choice unless the nearest tsconfig.json would refuse it. */
export function importExtensionFor(out: string): ImportExtension {
  for (let directory = resolve(out); ; directory = dirname(directory)) {
    const file = join(directory, "tsconfig.json");
    if (existsSync(file)) {
      const options = compilerOptionsOf(file, []);
      const takesTs = options.allowImportingTsExtensions || options.rewriteRelativeImportExtensions;
      return takesTs ? "ts" : "js";
    }
    if (directory === dirname(directory)) return "ts";
  }
}

/** Read here, since loading the compiler would take longer than a run that changes nothing. */
function compilerOptionsOf(file: string, heirs: string[]): Record<string, unknown> {
  if (heirs.includes(file)) throw new InputError(`${file}: it extends itself`);
  const config = Object(parse(readText(file))) as Tsconfig;
  const inherited = [config.extends ?? []]
    .flat()
    .map((name) => compilerOptionsOf(baseFile(name, file), [...heirs, file]));
  return Object.assign({}, ...inherited, config.compilerOptions) as Record<string, unknown>;
}

function baseFile(name: string, heir: string): string {
  const require = createRequire(heir);
  for (const candidate of [name, `${name}.json`, `${name}/tsconfig.json`]) {
    try {
      const file = require.resolve(candidate);
      if (/\.jsonc?$/.test(file)) return file;
    } catch {
      // It may have the next form.
    }
  }
  const fix = "Install it, or pass --import-extension";
  throw new InputError(`${heir}: cannot find ${JSON.stringify(name)}, which it extends. ${fix}`);
}
