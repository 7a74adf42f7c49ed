import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { replaceFiles } from "../../src/route-index/replace-files.ts";
import { build } from "../spec/build.ts";
import { formatChanges } from "../spec/changes/change.ts";
import { changesBetween } from "../spec/changes/changes.ts";
import { dataFile, readRouteData, ROUTES } from "../spec/data/route-data.ts";
import { filesOf, outdatedFiles, readOutput } from "../spec/model/output.ts";
import { formatProblems, type Problem } from "../spec/model/problem.ts";
import { readSpec } from "../spec/openapi/openapi.ts";
import { docsLinksText, readDiscordDocs } from "./discord-docs.ts";
import { findUnlistedPermissions } from "./named-permissions.ts";
import { loadSpec, loadUserdoccers, type SourceUrls } from "./sources.ts";

export interface RefreshOptions {
  spec?: string;
  userdoccers?: string;
  docs?: string;
  annotations?: string;
  out?: string;
  check?: boolean;
  force?: boolean;
}

export interface Outcome {
  ok: boolean;
  /** What changes for a user of the SDK. */
  changes: string;
  /** Every problem, and what was done. */
  verdict: string;
}

export async function refresh(options: RefreshOptions, urls: SourceUrls): Promise<Outcome> {
  const { out = ROUTES } = options;
  // Our own files come first, so that a slip in one costs no download.
  const data = readRouteData(options.annotations);
  const docs = options.docs ? readDiscordDocs(options.docs) : undefined;
  if (docs) data.docsLinks = docs.links;
  const previous = readOutput(out) ?? readOutput(ROUTES);
  const json = await loadSpec(options.spec, urls);
  const userdoccers = await loadUserdoccers(
    options.userdoccers,
    urls,
    dataFile("userdoccers.json", options.annotations),
  );

  const found: Problem[] = [];
  const spec = readSpec(json, found);
  const output = build({ spec, unofficial: userdoccers, data, previous }, found);
  const sources = { "Discord's docs": docs, "Userdoccers' pages": userdoccers };
  for (const [name, source] of Object.entries(sources)) {
    if (!source) continue;
    found.push(...findUnlistedPermissions(name, source.texts, data.permissions, output.schemas));
  }
  const problems = found.filter((problem) => !isBorrowed(problem, options.annotations));
  const changes = previous
    ? formatChanges(changesBetween(previous, output))
    : "There is no earlier index.";
  const listed =
    problems.length > 0 ? `Problems (${problems.length}):\n${formatProblems(problems)}\n\n` : "";
  const end = (ok: boolean, verdict: string): Outcome => ({
    ok,
    changes,
    verdict: listed + verdict,
  });

  if (problems.length > 0 && !options.force) {
    return end(
      false,
      "Nothing was written. Fix these, or pass --force to write with safe defaults.",
    );
  }
  const files = filesOf(output, out);
  if (options.docs) files.push([join(out, "docs-links.json"), docsLinksText(data.docsLinks)]);
  if (options.check) {
    const outdated = outdatedFiles(files);
    if (outdated.length === 0) return end(true, `${out} is current.`);
    return end(
      false,
      `Out of date: ${outdated.join(", ")}. Run npm run refresh, then npm run generate.`,
    );
  }
  replaceFiles(files);
  return end(
    true,
    `Wrote ${output.index.length} routes and ${Object.keys(output.schemas.types).length} types to ${out}.`,
  );
}

/** Other annotations may borrow these files of ours, and need not have all that they name. */
function isBorrowed({ place }: Problem, annotationsFile: string | undefined): boolean {
  const name = ["descriptions.json", "order.json", "permissions.json"].find((file) =>
    place.startsWith(file),
  );
  if (annotationsFile === undefined || !name) return false;
  return !existsSync(join(dirname(annotationsFile), name));
}
