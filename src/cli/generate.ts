import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { generate } from "../../codegen/generate/generate.ts";
import { UsageError } from "./usage-error.ts";

export const usage = `Usage: routecord generate [options]

Writes a typed SDK for the routes of an index. DIR/index.ts exports createClient.

Options:
  --index FILE      The route index. Default: routes/index.json, or else the packaged one
  --schemas FILE    Names and types. Default: schemas.json beside the index, or else the
                    packaged one
  --out DIR         Where the SDK goes. Default: generated
  --reference FILE  Also write a table of the routes, in Markdown
  --check           Write nothing, and exit with 1 if the output is stale

Needs ts-morph and prettier: npm install --save-dev ts-morph prettier`;

const MAX_LISTED = 10;

const require = createRequire(import.meta.url);

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({
    args,
    options: {
      index: { type: "string" },
      schemas: { type: "string" },
      out: { type: "string", default: "generated" },
      reference: { type: "string" },
      check: { type: "boolean" },
    },
  });
  const empty = Object.entries(values).find(([, value]) => value === "");
  if (empty) throw new UsageError(`--${empty[0]} needs a path`);

  const { out, check } = values;
  const index = values.index ?? ownOrPackaged("routes", "index.json");
  const schemas = values.schemas ?? ownOrPackaged(dirname(index), "schemas.json");
  const reference = values.reference ?? manualPage(index, schemas, out);
  const { functions, changed } = await generate({ index, schemas, out, reference, check });

  const count = `${functions} function${functions === 1 ? "" : "s"}`;
  if (changed.length === 0) {
    console.log(`${out} is up to date (${count}).`);
  } else if (check) {
    const names = changed.slice(0, MAX_LISTED).map((path) => relative("", path));
    if (changed.length > MAX_LISTED) names.push(`and ${changed.length - MAX_LISTED} more`);
    throw new Error(`the output is stale. Run without --check to update:\n  ${names.join("\n  ")}`);
  } else {
    console.log(`Wrote ${count} to ${out}.`);
  }
  return 0;
}

function ownOrPackaged(directory: string, name: string): string {
  const own = join(directory, name);
  return existsSync(own) ? own : require.resolve(`routecord/${name}`);
}

/** The manual's route reference follows routecord's own SDK, and no other. */
function manualPage(index: string, schemas: string, out: string): string | undefined {
  const root = dirname(require.resolve("routecord/package.json"));
  const own = ["routes/index.json", "routes/schemas.json", "generated"];
  const given = [index, schemas, out].map((path) => resolve(path));
  const isOwn = own.every((path, position) => join(root, path) === given[position]);
  return isOwn ? join(root, "docs/routes.md") : undefined;
}
