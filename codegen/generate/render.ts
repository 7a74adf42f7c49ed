import { parseSchemas } from "../../src/route-index/read-schemas.ts";
import { parseRouteIndex } from "../../src/route-index/route-index.ts";
import { emitEndpoints, emitIndex } from "./emit-client.ts";
import { emitConstants } from "./emit-constants.ts";
import { emitIds } from "./emit-ids.ts";
import { emitPermissions } from "./emit-permissions.ts";
import { emitResources } from "./emit-resources.ts";
import { emitTypes } from "./emit-types.ts";
import type { ImportExtension } from "./import-extension.ts";
import { Modules } from "./module.ts";
import { countFunctions, type Counts, planResources } from "./plan.ts";
import { referenceOf } from "./reference.ts";
import { loadTools } from "./tools.ts";
import { typedSchemas } from "./typed-schemas.ts";

export interface InputFile {
  /** Names the file in messages. */
  readonly file: string;
  readonly text: string;
}

export interface RenderedSdk {
  /** The text of each file, by its path inside the output directory. */
  readonly files: Map<string, string>;
  readonly reference: string;
  readonly counts: Counts;
}

/** Turns the inputs into the SDK's text. It reads and writes no file of the user's. */
export async function renderSdk(
  index: InputFile,
  schemasFile: InputFile,
  importExtension: ImportExtension,
): Promise<RenderedSdk> {
  const entries = parseRouteIndex(index.text, index.file);
  const schemas = typedSchemas(parseSchemas(schemasFile.text, schemasFile.file));
  const resources = planResources(entries, schemas, index.file);

  const tools = await loadTools();
  const modules = new Modules(tools.kinds, importExtension);
  emitIds(modules, resources, schemas);
  emitConstants(modules, schemas);
  emitTypes(modules, resources, schemas);
  emitResources(modules, resources, schemas);
  emitEndpoints(modules, resources);
  emitPermissions(modules, resources);
  emitIndex(modules, resources);

  const files = new Map<string, string>();
  for (const module of modules.list()) {
    files.set(module.file, await tools.print(module.file, module.statements()));
  }
  return {
    files,
    reference: referenceOf(resources, schemas),
    counts: countFunctions(resources),
  };
}
