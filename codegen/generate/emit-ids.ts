import type { Schemas } from "../../src/route-index/schemas.ts";
import { shapesIn, shapesOf } from "../../src/route-index/shapes.ts";
import type { Modules } from "./module.ts";
import type { PlannedResource } from "./plan.ts";
import { docComment, literal } from "./source-text.ts";
import { idName } from "./type-text.ts";

export const IDS_FILE = "values/ids.ts";

/** The kinds of the major parameters, and those that the runtime's helpers speak of. */
const CORE_KINDS = ["channel", "guild", "message", "role", "user", "webhook"];

/** Emits a type and a checking function, of one name, for each kind of id. */
export function emitIds(
  modules: Modules,
  resources: readonly PlannedResource[],
  schemas: Schemas,
): void {
  const signatureShapes = resources
    .flatMap((resource) => resource.functions)
    .flatMap((planned) => Object.values(shapesOf(planned)).flat());
  const used = [...Object.values(schemas.types), ...signatureShapes]
    .flatMap(shapesIn)
    .flatMap((shape) => (shape.kind === "id" ? (shape.of ?? []) : []));

  const module = modules.file(IDS_FILE);
  for (const kind of [...new Set([...CORE_KINDS, ...used])].toSorted()) {
    const name = module.declare(idName(kind), `the id of kind ${kind}`);
    const noun = `${/^[aeio]/.test(kind) ? "an" : "a"} ${kind.replaceAll("_", " ")}`;
    module.add(
      {
        kind: modules.kinds.TypeAlias,
        leadingTrivia: docComment(`The id of ${noun}.`),
        name,
        isExported: true,
        type: `${module.type("Id")}<${literal(kind)}>`,
      },
      {
        kind: modules.kinds.Function,
        leadingTrivia: docComment(
          `Checks that the text is a snowflake, and marks it as ${noun}'s.`,
        ),
        name,
        isExported: true,
        parameters: [{ name: "text", type: "string" }],
        returnType: name,
        statements: `return ${module.value("toId")}(text, ${literal(name)});`,
      },
    );
  }
}
