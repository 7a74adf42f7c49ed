// Builds dist/ for the entry points that package.json names.
import { execSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build, type Plugin } from "esbuild";
import manifest from "./package.json" with { type: "json" };

function filesOf(target: string | object): string[] {
  return typeof target === "string" ? [target] : Object.values(target).flatMap(filesOf);
}

const sourceOf = (file: string): string => file.replace("dist/", "").replace(/\.js$/, ".ts");
const entries = [...new Set(filesOf(manifest.exports))].filter((file) => file.endsWith(".js"));

/**
 * Node's start-up time grows with the number of modules, so they are bundled. What entry points
 * have in common goes into shared chunks, which keeps the limiter to one copy.
 */
async function buildModules(): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: [...entries, manifest.bin.routecord].map(sourceOf),
    outdir: "dist",
    outbase: ".",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node26",
    packages: "external",
    // The user's runtime chooses this one, by its export conditions.
    external: ["routecord/runtime"],
    metafile: true,
  });
  return Object.keys(metafile.outputs);
}

/**
 * Only a loader that cannot require an ES module, such as Jest's, gets these. Each is its module
 * rewritten on its own, so that they share chunks in the same way.
 */
async function buildCommonJs(modules: string[]): Promise<void> {
  const keepImports: Plugin = {
    name: "keep-imports",
    setup: (bundler) =>
      bundler.onResolve({ filter: /.*/ }, ({ kind, path }) =>
        kind === "entry-point"
          ? undefined
          : { path: path.replace(/^(\..*)\.js$/, "$1.cjs"), external: true },
      ),
  };
  await build({
    entryPoints: modules.filter((file) => file !== manifest.bin.routecord),
    outdir: "dist",
    outbase: "dist",
    outExtension: { ".js": ".cjs" },
    bundle: true,
    format: "cjs",
    platform: "node",
    supported: { "dynamic-import": false },
    // It is only ever given to `createRequire`, which takes a path as well.
    define: { "import.meta.url": "__filename" },
    plugins: [keepImports],
  });
  for (const file of entries) {
    writeFileSync(file.replace(/\.js$/, ".d.cts"), `export * from "./${basename(file)}";\n`);
  }
}

rmSync("dist", { recursive: true, force: true });
execSync("tsc -p tsconfig.build.json", { stdio: "inherit" });
await buildCommonJs(await buildModules());
