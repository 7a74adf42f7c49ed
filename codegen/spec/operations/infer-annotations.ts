import type { Annotations, RouteAnnotation } from "../../../src/route-index/annotations.ts";
import { placeholdersOf } from "../../../src/route-index/route-index.ts";
import { operationKey, type Schemas } from "../../../src/route-index/schemas.ts";
import { pascalCase } from "../../../src/route-index/words.ts";
import type { RequestSpec } from "../../../src/routing/endpoint.ts";
import { usualParameters } from "../../generate/derive.ts";
import { matcher } from "../model/pattern.ts";
import { allFields, layers, variants, type Types } from "../model/shapes.ts";
import { routeLabel, type SourceRoute } from "../model/source-route.ts";
import type { Spec } from "../openapi/openapi.ts";
import { fieldAt } from "./wire.ts";

/** Our annotations, with what can be inferred for the routes that `packaged` lacks. */
export function inferAnnotations(
  annotations: Annotations,
  spec: Spec,
  packaged: Schemas,
): Annotations {
  const added = spec.routes.filter((route) => !packaged.operations[operationKey(route)]);
  const usual = usualParameters(packaged);
  const routes = added.map((route): [string, RouteAnnotation] => {
    const { function: name, summary } = route.stated ?? {};
    // A fragment's author may well call a user's id a string.
    const params = placeholdersOf(route.path).flatMap((param) => {
      const shape = usual.get(param);
      return shape ? [[param, shape] as const] : [];
    });
    return [
      routeLabel(route),
      {
        ...(name && { function: name }),
        ...(summary && { summary }),
        params: Object.fromEntries(params),
        wire: inferWire(route, spec.types),
      },
    ];
  });
  return {
    ...annotations,
    routes: { ...annotations.routes, ...Object.fromEntries(routes) },
    ids: { ...inferIdKinds(added, annotations.ids, packaged), ...annotations.ids },
  };
}

/** How files travel, and whether the client's default mentions apply. */
function inferWire({ body, uploads = [] }: SourceRoute, types: Types): RequestSpec {
  const has = (path: string): boolean => fieldAt(body, path, types) !== undefined;
  const nested = (["data", "message"] as const).find((key) => has(`${key}.allowed_mentions`));
  const message = nested ?? has("allowed_mentions");
  const fields = variants(body, types).flatMap((object) => Object.entries(object.fields));
  const [own] = fields.find(([, field]) => layers(field).some(({ kind }) => kind === "file")) ?? [];
  const part = uploads[0] ?? own;
  // A body with no JSON form, such as a sticker's, is sent as plain form fields.
  const named = part && { part, ...(uploads.length === 0 && { plain: true as const }) };
  return {
    ...(message && { message }),
    ...(named && { upload: part === "files" ? "attachments" : named }),
  };
}

/** `{gizmo_id}` makes a kind `gizmo`, unless that name already means something else. */
function inferIdKinds(
  routes: SourceRoute[],
  ids: Annotations["ids"],
  packaged: Schemas,
): Annotations["ids"] {
  const rules = Object.values(ids).flat().map(matcher);
  const taken = new Set([
    ...allFields(packaged.types).map(({ name }) => name),
    ...Object.values(packaged.operations).flatMap(({ params }) => params.map(({ name }) => name)),
  ]);
  const kinds = routes
    .flatMap(({ path }) => placeholdersOf(path))
    .filter((name) => name.endsWith("_id") && !taken.has(name) && !rules.some((fits) => fits(name)))
    .map((name) => name.slice(0, -"_id".length));
  return Object.fromEntries(
    kinds.map((kind) => [
      kind,
      [`${kind}_id`, `${kind}_ids`, `${pascalCase(kind)}.id`, `${pascalCase(kind)}Response.id`],
    ]),
  );
}
