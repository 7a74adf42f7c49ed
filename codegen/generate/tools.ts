import { createRequire } from "node:module";
import type { Plugin } from "prettier";
import type { StructureKind } from "ts-morph";
import type { Statement } from "./module.ts";

const require = createRequire(import.meta.url);

const PEERS = ["ts-morph", "prettier"];

/** The `package.json` of each optional peer. Throws, naming the fix, when one is not installed. */
export function peerManifests(): string[] {
  return PEERS.map((name) => {
    try {
      return require.resolve(`${name}/package.json`);
    } catch (cause) {
      const fix = `npm install --save-dev ${PEERS.join(" ")}`;
      throw new Error(`the generator needs ${name}, which is not installed. Run: ${fix}`, {
        cause,
      });
    }
  });
}

export interface Tools {
  readonly kinds: typeof StructureKind;
  print(file: string, statements: Statement[]): Promise<string>;
}

export async function loadTools(): Promise<Tools> {
  // `import` would first scan these large CommonJS files for their exports.
  const { Project, StructureKind } = require("ts-morph") as typeof import("ts-morph");
  // The standalone build never looks for a configuration file, so none can change the bytes.
  const { format } = require("prettier/standalone") as typeof import("prettier/standalone");
  const plugins = ["babel", "estree"].map((name) => require(`prettier/plugins/${name}`) as Plugin);
  const project = new Project({ useInMemoryFileSystem: true, skipLoadingLibFiles: true });
  return {
    kinds: StructureKind,
    print(file, statements) {
      // One structure per file: ts-morph parses the file again after every separate addition.
      const text = project.createSourceFile(file, { statements }).getFullText();
      return format(text, { parser: "babel-ts", plugins, printWidth: 100, filepath: file });
    },
  };
}
