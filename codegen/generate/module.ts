import { posix } from "node:path";
import type { StatementStructures, StructureKind, VariableDeclarationKind } from "ts-morph";
import { InputError } from "../../src/route-index/input-error.ts";
import { GLOBAL_NAMES, RUNTIME_NAMES } from "../../src/route-index/reserved-names.ts";
import { headerOf } from "./header.ts";
import type { ImportExtension } from "./import-extension.ts";

export const RUNTIME = "routecord/runtime";

export type Statement = StatementStructures | string;

/** The SDK's files while they are built. Names are unique across them, so imports follow from use. */
export class Modules {
  /** ts-morph's enum, which cannot be imported by name because ts-morph is optional. */
  readonly kinds: typeof StructureKind;
  readonly importExtension: ImportExtension;
  readonly #modules = new Map<string, Module>();
  readonly #homes = new Map<string, { file: string; owner: string }>();

  constructor(kinds: typeof StructureKind, importExtension: ImportExtension) {
    this.kinds = kinds;
    this.importExtension = importExtension;
    for (const name of RUNTIME_NAMES) this.claim(name, RUNTIME, "a name of the runtime");
    for (const name of GLOBAL_NAMES) this.claim(name, "", "a global of JavaScript");
  }

  file(file: string): Module {
    return this.#modules.getOrInsertComputed(file, () => new Module(this, file));
  }

  claim(name: string, file: string, owner: string): void {
    const earlier = this.#homes.get(name);
    if (earlier) throw new InputError(`${owner} collides with ${earlier.owner}: both are ${name}`);
    this.#homes.set(name, { file, owner });
  }

  homeOf(name: string): string {
    const home = this.#homes.get(name);
    if (!home) throw new Error(`Generated code uses ${name}, which nothing declares`);
    return home.file;
  }

  constant(
    name: string,
    initializer: string,
    more: { doc?: string; type?: string } = {},
  ): Statement {
    return {
      kind: this.kinds.VariableStatement,
      leadingTrivia: more.doc ?? "",
      isExported: true,
      declarationKind: "const" as VariableDeclarationKind,
      declarations: [{ name, initializer, ...(more.type && { type: more.type }) }],
    };
  }

  list(): Module[] {
    return [...this.#modules.values()].toSorted((a, b) => (a.file < b.file ? -1 : 1));
  }
}

export class Module {
  readonly file: string;
  readonly #modules: Modules;
  readonly #body: Statement[] = [];
  readonly #types = new Set<string>();
  readonly #values = new Set<string>();

  constructor(modules: Modules, file: string) {
    this.#modules = modules;
    this.file = file;
  }

  /** Notes that this file needs a type, and returns its name. */
  type(name: string): string {
    this.#types.add(name);
    return name;
  }

  /** Notes that this file needs a value at run time, and returns its name. */
  value(name: string): string {
    this.#values.add(name);
    return name;
  }

  /** Reserves a name that this file exports, and returns it. `owner` is for the error. */
  declare(name: string, owner: string): string {
    this.#modules.claim(name, this.file, owner);
    return name;
  }

  /** Adds statements that belong together, apart from those before. */
  add(...statements: Statement[]): void {
    this.#body.push("\n", ...statements);
  }

  specifierOf(file: string): string {
    if (file === RUNTIME) return file;
    const imported = file.replace(/ts$/, this.#modules.importExtension);
    const path = posix.relative(posix.dirname(this.file), imported);
    return path.startsWith(".") ? path : `./${path}`;
  }

  statements(): Statement[] {
    return [
      `${headerOf(this.file)}\n\n`,
      ...this.#imports(this.#values, false),
      ...this.#imports(this.#types, true),
      ...this.#body,
    ];
  }

  #imports(names: Set<string>, isTypeOnly: boolean): Statement[] {
    const byFile = Map.groupBy([...names].toSorted(), (name) => this.#modules.homeOf(name));
    byFile.delete(this.file);
    const rank = (file: string): string => (file === RUNTIME ? "" : file);
    return [...byFile]
      .toSorted(([a], [b]) => (rank(a) < rank(b) ? -1 : 1))
      .map(([file, namedImports]) => ({
        kind: this.#modules.kinds.ImportDeclaration,
        isTypeOnly,
        namedImports,
        moduleSpecifier: this.specifierOf(file),
      }));
  }
}
