import type { Schemas } from "../../src/route-index/schemas.ts";
import { admitUnknownComponents } from "./unknown-components.ts";
import { splitVariants } from "./variants.ts";

/** The schemas as the SDK's types say them. The fake and `--spec` read them as Discord states them. */
export function typedSchemas(schemas: Schemas): Schemas {
  return { ...schemas, types: splitVariants(admitUnknownComponents(schemas.types)) };
}
