import type { Shape, Signature } from "../../../src/route-index/schemas.ts";
import type { Paging, RequestSpec } from "../../../src/routing/endpoint.ts";
import { typeStemOf } from "../model/names.ts";
import { resolve, variants, type Types } from "../model/shapes.ts";
import { define } from "./operations.ts";

/** The shape at a dotted path, in any variant of the value. */
export function fieldAt(shape: Shape | undefined, path: string, types: Types): Shape | undefined {
  const shapes = path
    .split(".")
    .reduce(
      (outer, name) =>
        outer.flatMap((each) => variants(each, types)).map(({ fields }) => fields[name]),
      [shape],
    );
  return shapes.find(Boolean);
}

/** One item of a paged answer. Message search wraps each in a list of its own. */
function listedItem({ result }: Signature, paging: Paging, types: Types): Shape | undefined {
  const list = resolve(paging.items ? fieldAt(result, paging.items, types) : result, types);
  if (list?.kind !== "array") return undefined;
  return structuredClone(list.items.kind === "array" ? list.items.items : list.items);
}

/** What `.all()` yields. An item that gains fields by lookups is a type of its own. */
export function itemOf(signature: Signature, paging: Paging, types: Types): Shape | undefined {
  const listed = listedItem(signature, paging, types);
  const item = structuredClone(resolve(listed, types));
  if (!paging.lookups || item?.kind !== "object") return listed;
  for (const [name, { list }] of Object.entries(paging.lookups)) {
    const found = listedItem(signature, { ...paging, items: list }, types);
    if (found) item.fields[name] = { ...found, optional: true };
  }
  return define(`${typeStemOf(signature.name)}Item`, item, types);
}

/** Removes, and reports, each setting that names a field which the types lack. */
export function dropStaleWire(
  signature: Signature,
  types: Types,
  report: (setting: string, cause: string) => void,
): void {
  const { body, query, result, resultOptional } = signature;
  const wire: { -readonly [Setting in keyof RequestSpec]: RequestSpec[Setting] } = {
    ...signature.wire,
  };
  const { message, upload, paging } = wire;
  const lacks = (
    what: string,
    shape: Shape | undefined,
    paths: readonly (string | undefined)[],
  ): string[] =>
    paths
      .filter((path) => path && !fieldAt(shape, path, types))
      .map((path) => `the ${what} has no ${path}`);

  const mentions = message === true ? "allowed_mentions" : message && `${message}.allowed_mentions`;
  const faults: [keyof RequestSpec, string[]][] = [
    ["message", lacks("body", body, [mentions])],
    ["upload", lacks("body", body, [upload === "attachments" ? "files" : upload?.part])],
    ["nonce", lacks("body", body, [wire.nonce && "enforce_nonce"])],
    ["commas", lacks("query", query, wire.commas ?? [])],
  ];
  if (paging) {
    const item = listedItem(signature, paging, types);
    const cursor = paging.by.includes("offset") ? undefined : (paging.cursor ?? "id");
    const lookups = Object.values(paging.lookups ?? {});
    faults.push([
      "paging",
      [
        ...lacks("query", query, [...paging.by, "limit", paging.byTime?.option]),
        ...lacks("answer", result, [paging.more, paging.total, ...lookups.map(({ list }) => list)]),
        ...(item
          ? lacks("item", item, [cursor, paging.byTime?.cursor, ...lookups.map(({ by }) => by)])
          : ["the answer has no such list"]),
      ],
    ]);
  }
  for (const [setting, causes] of faults) {
    if (causes.length === 0) continue;
    report(`wire.${setting}`, causes.join(", and "));
    delete wire[setting];
  }
  signature.wire = wire;

  const [unknownSwitch] =
    typeof resultOptional === "object" ? lacks("query", query, [resultOptional.unless]) : [];
  if (unknownSwitch) {
    report("resultOptional", unknownSwitch);
    signature.resultOptional = true;
  }
}
