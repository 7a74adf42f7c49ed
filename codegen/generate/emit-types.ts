import { CALL_OPTION_NAMES } from "../../src/errors/option-checks.ts";
import type { Field, Schemas } from "../../src/route-index/schemas.ts";
import { kebabCase } from "../../src/route-index/words.ts";
import type { Module, Modules } from "./module.ts";
import type { PlannedResource } from "./plan.ts";
import { docComment, literal } from "./source-text.ts";
import { propertyOf, typeText } from "./type-text.ts";
import { findTypeUsage } from "./type-usage.ts";
import { UNKNOWN_COMPONENT } from "./unknown-components.ts";

export const TYPES_DIRECTORY = "types";

/** An interface is assignable to an index signature only if that is `any`. */
const UNCHECKED = {
  leadingTrivia: docComment("A component that is newer than these types. It is not checked."),
  indexSignatures: [{ keyName: "field", keyType: "string", returnType: "any" }],
};

/** The file for the types of one resource, or for those of several. */
export function typesModule(modules: Modules, resource: string | undefined): Module {
  return modules.file(`${TYPES_DIRECTORY}/${resource ? kebabCase(resource) : "shared"}.ts`);
}

/** Emits each named type that a function reaches. Enums go with the constants. */
export function emitTypes(
  modules: Modules,
  resources: readonly PlannedResource[],
  schemas: Schemas,
): void {
  const usages = findTypeUsage(resources, schemas);
  for (const name of Object.keys(schemas.types).toSorted()) {
    const shape = schemas.types[name];
    const usage = usages.get(name);
    if (!shape || !usage || shape.kind === "enum") continue;

    const module = typesModule(modules, usage.resource);
    const context = { schemas, module, sent: usage.sent, received: usage.received };
    const declaration = { name: module.declare(name, `the type ${name}`), isExported: true };
    if (shape.kind === "object" && !shape.nullable && Object.keys(shape.fields).length > 0) {
      module.add({
        kind: modules.kinds.Interface,
        ...declaration,
        ...(name === UNKNOWN_COMPONENT && UNCHECKED),
        extends: usage.body ? [optionsGuard(shape.fields, module)] : [],
        properties: Object.entries(shape.fields).map(([key, field]) =>
          propertyOf(key, field, context),
        ),
      });
    } else {
      module.add({ kind: modules.kinds.TypeAlias, ...declaration, type: typeText(shape, context) });
    }
  }
}

/** Stops call options from compiling as a body, except where the body has a field of that name. */
function optionsGuard(fields: Record<string, Field>, module: Module): string {
  const guard = module.type("NoCallOptions");
  const own = CALL_OPTION_NAMES.filter((name) => name in fields);
  return own.length > 0 ? `Omit<${guard}, ${own.map(literal).join(" | ")}>` : guard;
}
