import type { Correction } from "../../../src/route-index/corrections.ts";
import { placeholdersOf } from "../../../src/route-index/route-index.ts";
import type { Field, Shape } from "../../../src/route-index/schemas.ts";
import { matcher } from "../model/pattern.ts";
import { stale, type Problem } from "../model/problem.ts";
import {
  allFields,
  replaceShape,
  fieldsIn,
  layers,
  objectsIn,
  resolve,
  unionOf,
  variants,
  type FieldPlace,
  type Types,
} from "../model/shapes.ts";
import { routeLabel } from "../model/source-route.ts";
import type { Draft } from "../operations/operations.ts";

type RouteFix = Correction & {
  fix: "auth" | "major" | "nullIsEmpty" | "noResult" | "narrowResult" | "resultHas" | "types";
};
type ShapeFix = Exclude<Correction, RouteFix | { fix: "define" | "remove" }>;

/** Applies each correction at each of its places. One that changes nothing there is stale. */
export function applyCorrections(
  corrections: Correction[],
  types: Types,
  drafts: Draft[],
  problems: Problem[],
): void {
  for (const [position, correction] of corrections.entries()) {
    for (const at of correction.at) {
      for (const part of partsOf(correction)) {
        const changes = apply(part.correction, at, types, drafts);
        if (changes.includes(true)) continue;
        const cause = changes.length === 0 ? "there is no such place" : "it changes nothing";
        const place = `corrections.json corrections[${position}] ${correction.fix}${part.label} at "${at}"`;
        problems.push(stale(place, cause));
      }
    }
  }
}

/** Each added value or field goes stale by itself, when the spec gains it. */
function partsOf(correction: Correction): { label: string; correction: Correction }[] {
  if (correction.fix === "addValues") {
    return Object.entries(correction.values).map(([name, value]) => ({
      label: ` ${name}`,
      correction: { ...correction, values: { [name]: value } },
    }));
  }
  if (correction.fix === "addFields") {
    return Object.entries(correction.fields).map(([name, field]) => ({
      label: ` ${name}`,
      correction: { ...correction, fields: { [name]: field } },
    }));
  }
  return [{ label: "", correction }];
}

/** For each place that `at` fits, whether the correction changed it. */
function apply(correction: Correction, at: string, types: Types, drafts: Draft[]): boolean[] {
  const fits = matcher(at);
  switch (correction.fix) {
    case "define": {
      const isNew = !Object.hasOwn(types, at);
      if (isNew) types[at] = structuredClone(correction.as);
      return [isNew];
    }
    case "remove":
      return fieldsNear(at, types)
        .filter(({ path }) => fits(path))
        .map(({ owner, name }) => delete owner.fields[name]);
    case "auth":
    case "major":
    case "nullIsEmpty":
    case "noResult":
    case "narrowResult":
    case "resultHas":
    case "types":
      return drafts
        .filter(({ route }) => fits(routeLabel(route)))
        .map((draft) => changes(draft, () => correctRoute(draft, correction, types)));
    default: {
      const places = at.includes(".")
        ? fieldsNear(at, types)
        : Object.entries(types).map(([path, field]) => ({ path, field }));
      return places
        .filter(({ path }) => fits(path))
        .map(({ field }) => changes(field, () => correctShape(field, correction, types)));
    }
  }
}

/** Most places name one type, and walking all the others for each would take most of a run. */
function fieldsNear(at: string, types: Types): FieldPlace[] {
  const [name = ""] = at.split(".");
  if (name.includes("*")) return allFields(types);
  const type = types[name];
  return type ? fieldsIn(type, name) : [];
}

function changes(target: object, edit: () => void): boolean {
  const before = JSON.stringify(target);
  edit();
  return JSON.stringify(target) !== before;
}

function correctRoute({ route, operation }: Draft, correction: RouteFix, types: Types): void {
  switch (correction.fix) {
    case "auth":
      if (route.auth.toSorted().join() !== correction.auth.toSorted().join())
        operation.auth = correction.auth;
      return;
    case "major":
      if (placeholdersOf(route.path).includes(correction.major)) route.major = correction.major;
      return;
    case "nullIsEmpty":
      if (operation.result?.kind !== "array" || !operation.result.nullable) return;
      delete operation.result.items.nullable;
      delete operation.result.nullable;
      operation.wire = { ...operation.wire, result: "list" };
      return;
    case "noResult":
      delete operation.result;
      delete operation.resultOptional;
      return;
    case "narrowResult":
      for (const layer of operation.result ? layers(operation.result) : []) {
        const union = resolve(layer, types);
        const members = union?.kind === "union" ? union.members : [];
        const kept = members.find((member) => labelOf(member) === correction.member);
        if (kept) replaceShape(layer, kept);
      }
      return;
    case "resultHas": {
      const { fields, when } = correction;
      const { result } = operation;
      const objects = variants(result?.kind === "array" ? result.items : result, types);
      const isOptional = (name: string): boolean =>
        objects.some((one) => one.fields[name]?.optional);
      if (fields.every(isOptional)) operation.resultHas = { fields, ...(when && { when }) };
      return;
    }
    case "types":
      if (operation.result?.kind !== "unknown") return;
      for (const part of ["body", "result"] as const) {
        const shape = correction[part];
        if (shape) operation[part] = structuredClone(shape);
        else delete operation[part];
      }
  }
}

function correctShape(field: Field, correction: ShapeFix, types: Types): void {
  switch (correction.fix) {
    case "replace":
      for (const shape of field.kind === "union" ? [field, ...field.members] : [field]) {
        if (shape.kind === correction.was) replaceShape(shape, correction.with);
      }
      return;
    case "optional":
    case "nullable":
      field[correction.fix] = true;
      return;
    case "required":
      delete field.optional;
      delete field.nullable;
      return;
    case "variants": {
      const { by, cases } = correction;
      const named = Object.values(cases).flatMap((one) => [one.required, one.omitted].flat());
      const has = (name = by): boolean => field.kind === "object" && name in field.fields;
      if (field.kind === "object" && [by, ...named].every(has)) field.variants = { by, cases };
      return;
    }
    case "addFields":
      for (const { fields } of objectsIn(field)) {
        for (const [name, added] of Object.entries(correction.fields))
          fields[name] ??= structuredClone(added);
      }
      return;
    case "addMember":
      addMember(field.kind === "array" ? field.items : field, correction.member);
      return;
    default:
      for (const layer of layers(field)) correctLayer(layer, correction, types);
  }
}

function addMember(field: Field, member: Shape): void {
  const { nullable: _null, optional: _absent, ...own } = field;
  const members = own.kind === "union" ? own.members : [own];
  if (!members.map(labelOf).includes(labelOf(member)))
    replaceShape(field, unionOf([...members, member]));
}

/** What a correction calls a union's member. */
function labelOf(member: Shape): string {
  return member.kind === "ref" ? member.name : member.kind;
}

/** The fixes that reach into arrays, maps and unions. */
function correctLayer(shape: Shape, correction: ShapeFix, types: Types): void {
  const { fix } = correction;
  if (fix === "nullableValues" && shape.kind === "map") shape.values.nullable = true;
  if (fix === "noNullItems" && shape.kind === "array") delete shape.items.nullable;
  if (fix === "noBound" && shape.max === correction.value) delete shape.max;
  if (shape.kind === "enum" || (shape.kind === "ref" && types[shape.name]?.kind === "enum")) {
    if (fix === "open") shape.open = true;
    if (fix === "closed") delete shape.open;
  }
  if (fix === "addValues" && shape.kind === "enum") {
    for (const [name, value] of Object.entries(correction.values)) {
      if (!shape.members.some((member) => member.value === value))
        shape.members.push({ name, value });
    }
  }
  if (fix === "dropMember" && shape.kind === "union") {
    const kept = shape.members.filter((member) => labelOf(member) !== correction.member);
    if (kept.length < shape.members.length) replaceShape(shape, unionOf(kept));
  }
}
