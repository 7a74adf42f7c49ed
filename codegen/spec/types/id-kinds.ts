import type { Annotations } from "../../../src/route-index/annotations.ts";
import type { Parameter, Shape } from "../../../src/route-index/schemas.ts";
import { matcher } from "../model/pattern.ts";
import { stale, type Problem } from "../model/problem.ts";
import { allFields, replaceShape, layers, resolve, unionOf, type Types } from "../model/shapes.ts";

function idOf(kinds: string): Shape {
  return unionOf(
    kinds.split("|").map((of) => (of === "any" ? { kind: "id" } : { kind: "id", of })),
  );
}

/**
 * Gives each snowflake its kind. A `Type.field` pattern beats a bare field name, and then the
 * longer pattern wins. An id that no pattern fits has no kind, which accepts any.
 */
export function assignIdKinds(
  ids: Annotations["ids"],
  types: Types,
  params: Parameter[],
  problems: Problem[],
): void {
  const rules = Object.entries(ids)
    .flatMap(([kinds, patterns]) => patterns.map((pattern) => ({ kinds, pattern })))
    .map((rule) => ({ ...rule, fits: matcher(rule.pattern), byPath: rule.pattern.includes(".") }))
    .sort((a, b) => Number(b.byPath) - Number(a.byPath) || b.pattern.length - a.pattern.length);
  const unused = new Set(rules);

  const places = [
    ...allFields(types),
    ...params.map(({ name, shape }) => ({ name, path: name, field: shape })),
  ];
  for (const { name, path, field } of places) {
    for (const id of layers(field).filter((shape) => shape.kind === "id" && !shape.of)) {
      const rule = rules.find(({ fits, byPath }) => fits(byPath ? path : name));
      if (!rule) continue;
      unused.delete(rule);
      replaceShape(id, idOf(rule.kinds));
    }
  }
  for (const { kinds, pattern } of unused) {
    problems.push(stale(`annotations.json ids "${kinds}"`, `"${pattern}" decides no id's kind`));
  }
}

/** Turns each type whose `id` follows its `type` into a union, with a member for each value. */
export function splitByType(
  idsByType: Annotations["idsByType"],
  types: Types,
  problems: Problem[],
): void {
  for (const [name, kinds] of Object.entries(idsByType)) {
    const whole = types[name];
    const { id, type } = whole?.kind === "object" ? whole.fields : {};
    const values = resolve(type, types);
    const members = values?.kind === "enum" ? values.members : [];
    const place = `annotations.json idsByType "${name}"`;
    if (whole?.kind !== "object" || !id || !type || members.length === 0) {
      problems.push(stale(place, "there is no such object with an id and a type"));
      continue;
    }
    if (
      members
        .map(({ value }) => String(value))
        .sort()
        .join() !== Object.keys(kinds).sort().join()
    ) {
      problems.push(
        stale(
          place,
          `the values of its type are now ${members.map(({ value }) => value).join(", ")}`,
        ),
      );
    }
    types[name] = unionOf(
      members.map(({ value }) => {
        const own = structuredClone({ id, type });
        replaceShape(own.id, idOf(kinds[value] ?? "any"));
        replaceShape(own.type, { kind: "literal", value });
        return { kind: "object", fields: { ...structuredClone(whole.fields), ...own } };
      }),
    );
  }
}
