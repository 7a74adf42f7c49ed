// Reads which file imports which.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { ts } from "ts-morph";
import tsconfig from "../../tsconfig.json" with { type: "json" };

/** For each file, what it imports: a path from the root, or the name of a package. */
export type Graph = Map<string, string[]>;

const ENTRY_POINTS = new Map(
  Object.entries(tsconfig.compilerOptions.paths).map(([name, [file]]) => [
    name,
    posix.normalize(file!),
  ]),
);
// Of its two forms, this is the one that must not lead to a module of Node's.
ENTRY_POINTS.set("routecord/runtime", "src/client/web.ts");

/** Every kind of import counts, whether static, dynamic or of types alone. */
function specifierOf(node: ts.Node): ts.Node | undefined {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument))
    return node.argument.literal;
  const dynamic = ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword;
  return dynamic ? node.arguments[0] : undefined;
}

export function importsOf(file: string, code: string): string[] {
  const names: string[] = [];
  function visit(node: ts.Node) {
    const specifier = specifierOf(node);
    if (specifier && ts.isStringLiteralLike(specifier)) names.push(specifier.text);
    ts.forEachChild(node, visit);
  }
  visit(ts.createSourceFile(file, code, ts.ScriptTarget.Latest));
  return names.map((name) =>
    name.startsWith(".")
      ? posix.join(posix.dirname(file), name).replace(/\.js$/, ".ts")
      : (ENTRY_POINTS.get(name) ?? name),
  );
}

export function readGraph(root: string): Graph {
  const files = ["codegen", "generated", "src"].flatMap((top) =>
    readdirSync(join(root, top), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => `${top}/${name.replaceAll("\\", "/")}`),
  );
  return new Map(
    files.sort().map((file) => [file, importsOf(file, readFileSync(join(root, file), "utf8"))]),
  );
}

/** One circle for each import that leads back to where a walk has been. */
export function circlesOf(graph: Graph): string[][] {
  const circles: string[][] = [];
  const seen = new Set<string>();
  function walk(node: string, path: string[]) {
    if (path.includes(node)) circles.push([...path.slice(path.indexOf(node)), node]);
    if (seen.has(node)) return;
    seen.add(node);
    for (const next of new Set(graph.get(node))) walk(next, [...path, node]);
  }
  for (const node of graph.keys()) walk(node, []);
  return circles;
}

/** A folder is a node apart from the folders inside it. */
export function foldersOf(graph: Graph): Graph {
  const folders: Graph = new Map();
  for (const [file, imports] of graph) {
    const folder = posix.dirname(file);
    const others = imports
      .filter((target) => graph.has(target))
      .map((target) => posix.dirname(target))
      .filter((other) => other !== folder);
    folders.set(folder, [...(folders.get(folder) ?? []), ...others]);
  }
  return folders;
}
