// The rules for imports. Each returns a line for every place that breaks it.
import { posix } from "node:path";
import { circlesOf, foldersOf, type Graph } from "./graph.ts";

/** What each layer is built on. It may import those layers, and whatever they may import. */
const LAYERS: Record<string, string[]> = {
  "src/limiter/core": [],
  "src/limiter": ["src/limiter/core"],
  "src/http": [],
  "src/errors": ["src/limiter", "src/http"],
  "src/helpers": ["src/errors"],
  "src/routing": ["src/helpers"],
  "src/client": ["src/routing"],
  generated: ["src/client"],
  src: ["generated"],
  "src/discord-js": ["src"],
  "src/interactions": ["src"],
  "src/messages": ["src"],
  "src/permissions": ["src"],
  "src/proxy": ["src"],
  "src/redis": ["src"],
  "src/route-index": ["src/routing"],
  "src/probe": ["src", "src/route-index"],
  "src/testing": ["src/permissions", "src/route-index"],
  "codegen/generate": ["src/route-index"],
  "codegen/spec": ["codegen/generate", "src/probe"],
  "codegen/refresh": ["codegen/spec"],
  "src/cli": ["codegen/spec", "src/proxy", "src/redis"],
};

const CORE = "src/limiter/core/";

/** Plain records and pure functions over them. Redis changes the limiter only through inputs. */
const CORE_FOR_REDIS = [
  "protocol/protocol",
  "protocol/pause-scopes",
  "state/store-protocol",
  "counters/counter",
  "counters/global-window",
  "counters/invalid-budget",
  "counters/hashes",
].map((name) => `${CORE}${name}.ts`);

/** The entry points that run on Workers, Deno and Bun as well as on Node. */
const PORTABLE = [
  "src/index.ts",
  "src/routes.ts",
  "src/limiter/index.ts",
  "src/interactions/index.ts",
  "src/messages/index.ts",
  "src/permissions/index.ts",
];

/** A folder inside a layer belongs to it, except that `src` holds only its own files. */
function layerOf(file: string): string | undefined {
  if (posix.dirname(file) === "src") return "src";
  return Object.keys(LAYERS).find((layer) => layer !== "src" && file.startsWith(`${layer}/`));
}

function mayImport(layer: string, other: string | undefined): boolean {
  return layer === other || LAYERS[layer]!.some((below) => mayImport(below, other));
}

function importsWhere(graph: Graph, broken: (file: string, target: string) => boolean): string[] {
  return [...graph].flatMap(([file, imports]) =>
    imports.filter((target) => broken(file, target)).map((target) => `${file} imports ${target}`),
  );
}

function reachedFrom(graph: Graph, entries: string[]): Set<string> {
  const reached = new Set(entries);
  for (const file of reached) for (const target of graph.get(file) ?? []) reached.add(target);
  return reached;
}

const describe = (circles: string[][]) => circles.map((circle) => circle.join(" -> "));

export const RULES = {
  "No files import each other in a circle": (graph) => describe(circlesOf(graph)),

  "No folders import each other in a circle": (graph) => describe(circlesOf(foldersOf(graph))),

  "Every file is in a layer": (graph) => [...graph.keys()].filter((file) => !layerOf(file)),

  "A layer imports only the layers below it": (graph) =>
    importsWhere(graph, (file, target) => {
      const layer = layerOf(file);
      return layer !== undefined && graph.has(target) && !mayImport(layer, layerOf(target));
    }),

  "The limiter's core imports nothing from outside itself": (graph) =>
    importsWhere(graph, (file, target) => file.startsWith(CORE) && !target.startsWith(CORE)),

  "Redis imports none of the limiter's state": (graph) =>
    importsWhere(
      graph,
      (file, target) =>
        layerOf(file) === "src/redis" &&
        target.startsWith(CORE) &&
        !CORE_FOR_REDIS.includes(target),
    ),

  "Code that Workers load imports no package, and no module of Node's"(graph) {
    const loaded = reachedFrom(graph, PORTABLE);
    return importsWhere(graph, (file, target) => loaded.has(file) && !graph.has(target));
  },
} satisfies Record<string, (graph: Graph) => string[]>;
