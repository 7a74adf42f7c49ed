import { existsSync, realpathSync } from "node:fs";
import { createRequire, enableCompileCache, findPackageJSON } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { generate, type GenerateOptions } from "../../codegen/generate/generate.ts";
import { importExtensionFor } from "../../codegen/generate/import-extension.ts";
import { readText } from "../route-index/json-file.ts";
import { UsageError } from "./usage-error.ts";

export const usage = `Usage: routecord generate [options]

Writes a typed SDK for the routes of an index. DIR/index.ts exports createClient.

Options:
  --spec FILE       An OpenAPI file, in JSON, to add to the packaged routes. It may be a
                    fragment that refers to Discord's schemas. Can be repeated
  --index FILE      The route index. Default: routes/index.json, or else the packaged one
  --schemas FILE    Names and types, in place of the packaged ones. Default: schemas.json
                    beside the index, or else the packaged one
  --out DIR         Where the SDK goes. Default: generated
  --reference FILE  Also write a table of the routes, in Markdown
  --import-extension ts|js
                    How the SDK's files import each other. Default: ts, which Node runs,
                    or js if the nearest tsconfig.json does not allow that
  --check           Write nothing, and exit with 1 if the output is stale

Needs ts-morph and prettier: npm install --save-dev ts-morph prettier`;

const MAX_LISTED = 10;

const ROOT = dirname(createRequire(import.meta.url).resolve("routecord/package.json"));

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({
    args,
    options: {
      spec: { type: "string", multiple: true },
      index: { type: "string" },
      schemas: { type: "string" },
      out: { type: "string", default: "generated" },
      reference: { type: "string" },
      "import-extension": { type: "string" },
      check: { type: "boolean" },
    },
  });
  const importExtension = values["import-extension"] ?? importExtensionFor(values.out);
  if (importExtension !== "ts" && importExtension !== "js") {
    throw new UsageError("--import-extension must be ts or js");
  }
  const empty = Object.entries(values).find(([, value]) => [value].flat().includes(""));
  if (empty) throw new UsageError(`--${empty[0]} needs a path`);

  // Compiling ts-morph and prettier is much of a run.
  enableCompileCache();
  const { spec, out, check } = values;
  const index = values.index ?? ownOrPackaged("routes", "index.json");
  const schemas = values.schemas ?? ownOrPackaged(dirname(index), "schemas.json");
  const { report, ...inputs } = spec
    ? await withSpecs(spec, index, schemas)
    : { index, schemas, report: undefined };
  const reference = values.reference ?? (spec ? undefined : manualPage(index, schemas, out));
  const { functions, untyped, changed, removed } = await generate({
    ...inputs,
    out,
    reference,
    importExtension,
    check,
  });

  if (report) console.log(report);
  const isStale = check && changed.length > 0;
  const count = counted(functions);
  if (changed.length === 0) console.log(`${out} is up to date (${count}).`);
  else if (!isStale) console.log(`Wrote ${count} to ${out}.`);
  if (untyped > 0) console.log(untypedNote(untyped, index, schemas));
  if (importExtension === "ts" && !check) warnOfCommonJs(out);
  if (removed.length > 0) console.error(removedNote(removed, out, check));
  if (isStale) {
    const names = listed(changed.map((path) => relative("", path)));
    throw new Error(`the output is stale. Run without --check to update:\n  ${names.join("\n  ")}`);
  }
  return 0;
}

/** The generator's inputs with these files added, and what to tell the user of them. */
async function withSpecs(
  files: string[],
  index: string,
  schemas: string,
): Promise<Pick<GenerateOptions, "index" | "schemas"> & { report: string }> {
  if (!isPackaged(schemas, "schemas.json")) {
    throw new UsageError(`--spec adds to the packaged schemas, and cannot be used with ${schemas}`);
  }
  // Loaded on demand, so that a run without --spec starts no slower.
  const [{ addSpecs }, { formatChanges }, { readRouteIndex }] = await Promise.all([
    import("../../codegen/spec/add-specs.ts"),
    import("../../codegen/spec/changes/change.ts"),
    import("../route-index/route-index.ts"),
  ]);
  const added = addSpecs(
    files,
    isPackaged(index, "index.json") ? undefined : readRouteIndex(index),
  );
  for (const warning of listed(added.warnings)) console.error(`Warning: ${warning}`);
  const file = files.join(", ");
  return {
    index: { file, text: JSON.stringify(added.index) },
    schemas: { file, text: JSON.stringify(added.schemas) },
    report:
      added.changes.length > 0
        ? `${formatChanges(added.changes)}\n`
        : `Nothing in ${file} is new to the packaged routes.`,
  };
}

/** `npm init` marks a project so, and Node's own error then blames a missing export. */
function warnOfCommonJs(out: string): void {
  const manifest = findPackageJSON(pathToFileURL(join(out, "index.ts")));
  // With no package.json above it, Node gives the file itself.
  if (manifest?.endsWith(".json") && JSON.parse(readText(manifest)).type === "commonjs") {
    console.error(`Warning: for Node to run the SDK as it is, set "type": "module" in ${manifest}`);
  }
}

function removedNote(names: readonly string[], out: string, check: boolean | undefined): string {
  return [
    `Warning: this run ${check ? "would remove" : "removed"} ${counted(names.length)} from ${out}:`,
    ...listed(names).map((name) => `  ${name}`),
    "To keep what an earlier --spec or --index added, pass it on every run.",
  ].join("\n");
}

function untypedNote(untyped: number, index: string, schemas: string): string {
  const note = `${counted(untyped)} ${untyped === 1 ? "is" : "are"} untyped, with a body or result of unknown.`;
  if (!isPackaged(schemas, "schemas.json")) {
    return `${note}\n${schemas} replaces the packaged schemas, so a route that it lacks has no types. To add a route to them, use --spec.`;
  }
  return isPackaged(index, "index.json") ? note : `${note} To give a new route types, use --spec.`;
}

function counted(functions: number): string {
  return `${functions} function${functions === 1 ? "" : "s"}`;
}

function listed(lines: readonly string[]): readonly string[] {
  const more = lines.length - MAX_LISTED;
  return more > 0 ? [...lines.slice(0, MAX_LISTED), `and ${more} more`] : lines;
}

function isPackaged(file: string, name: string): boolean {
  return existsSync(file) && realpathSync(file) === join(ROOT, "routes", name);
}

function ownOrPackaged(directory: string, name: string): string {
  const own = join(directory, name);
  return existsSync(own) ? own : join(ROOT, "routes", name);
}

/** The manual's route reference follows routecord's own SDK, and no other. */
function manualPage(index: string, schemas: string, out: string): string | undefined {
  const own = ["routes/index.json", "routes/schemas.json", "generated"];
  const given = [index, schemas, out].map((path) => resolve(path));
  const isOwn = own.every((path, position) => join(ROOT, path) === given[position]);
  return isOwn ? join(ROOT, "docs/routes.md") : undefined;
}
