import { operationKey, type Operation, type Shape } from "../../../src/route-index/schemas.ts";
import type { Output } from "../model/output.ts";
import type { SourceRoute } from "../model/source-route.ts";
import type { UnofficialSource } from "../model/unofficial-source.ts";
import type { Spec } from "./openapi.ts";

/** The packaged routes as a source, from which `build` gives them back unchanged. */
export function packagedSpec(packaged: Output): Spec {
  const { operations, types } = structuredClone(packaged.schemas);
  const routes = packaged.index.map((entry): SourceRoute => {
    const { method, path, name, auth } = entry;
    const operation = operations[operationKey(entry)];
    return {
      method,
      path,
      name,
      source: entry.source === "discord" ? "discord" : "userdoccers",
      auth,
      place: `the packaged ${method} ${path}`,
      deprecated: operation?.status !== undefined,
      params: operation?.params.map(({ shape }) => shape) ?? [],
      body: operation?.body,
      query: operation?.query,
      result: operation?.result,
      sometimesEmpty: operation?.resultOptional !== undefined,
      wire: operation?.wire,
    };
  });
  return { routes, types };
}

/** The types that `build` derives from others. It makes them again, with any newer fields. */
export function derivedTypes({ schemas }: Output): string[] {
  return Object.values(schemas.operations).flatMap((operation: Operation) => {
    const { body, result, item, wire, aliases = [] } = operation;
    const own = [nameOf(body), nameOf(result)];
    return [
      ...aliases.flatMap((alias) => [alias.body, alias.result]),
      wire?.paging?.lookups && item,
    ]
      .flatMap((shape) => nameOf(shape) ?? [])
      .filter((name) => !own.includes(name));
  });
}

function nameOf(shape: Shape | undefined): string | undefined {
  return shape?.kind === "ref" ? shape.name : undefined;
}

/** Stands in for Userdoccers, all of whose facts the packaged routes hold already. */
export function packagedUnofficial({ schemas }: Output): UnofficialSource {
  return {
    routes: [],
    describe: () => ({ types: {} }),
    docsOf: (route) => schemas.operations[operationKey(route)]?.docs,
    constants: () => schemas.constants,
    markFlags() {},
    problems: () => [],
  };
}
