import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { readAnnotations } from "../../src/route-index/annotations.ts";
import { readCorrections } from "../../src/route-index/corrections.ts";
import { build } from "./build.ts";
import { formatChanges } from "./change.ts";
import { changesBetween } from "./changes.ts";
import { readInteractionPayloads } from "./interactions.ts";
import { outdatedFiles, readOutput, writeOutput } from "./output.ts";
import { formatProblems } from "./problem.ts";
import { loadSpec, loadUserdoccers, type SourceUrls } from "./sources.ts";

export interface RefreshOptions {
  spec?: string;
  userdoccers?: string;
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

const ROUTES = fileURLToPath(new URL("../../routes", import.meta.url));

export async function refresh(options: RefreshOptions, urls: SourceUrls): Promise<Outcome> {
  const { out = ROUTES, annotations: annotationsFile = join(ROUTES, "annotations.json") } = options;
  const besideAnnotations = (name: string): string => {
    const file = join(dirname(annotationsFile), name);
    return existsSync(file) ? file : join(ROUTES, name);
  };
  // Our own files come first, so that a slip in one costs no download.
  const annotations = readAnnotations(annotationsFile);
  const corrections = readCorrections(besideAnnotations("corrections.json"));
  const payloads = readInteractionPayloads(besideAnnotations("interactions.json"));
  const previous = readOutput(out) ?? readOutput(ROUTES);
  const spec = await loadSpec(options.spec, urls);
  const userdoccers = await loadUserdoccers(
    options.userdoccers,
    urls,
    besideAnnotations("userdoccers.json"),
  );

  const { output, problems } = build({
    spec,
    userdoccers,
    annotations,
    corrections,
    payloads,
    previous,
  });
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
  if (options.check) {
    const outdated = outdatedFiles(output, out);
    if (outdated.length === 0) return end(true, `${out} is current.`);
    return end(
      false,
      `Out of date: ${outdated.join(", ")}. Run npm run refresh, then npm run generate.`,
    );
  }
  writeOutput(output, out);
  return end(
    true,
    `Wrote ${output.index.length} routes and ${Object.keys(output.schemas.types).length} types to ${out}.`,
  );
}
