import { InputError, quote } from "../../src/route-index/input-error.ts";
import type { Field, Schemas, Shape, Variants } from "../../src/route-index/schemas.ts";

type Types = Schemas["types"];
type Fields = Record<string, Field>;

/** Turns each object that has `variants` into a union of named objects. */
export function splitVariants(types: Types): Types {
  const split = { ...types };
  for (const [name, shape] of Object.entries(types)) {
    if (shape.kind !== "object" || !shape.variants) continue;
    const members = Object.keys(shape.variants.cases).map((member): Shape => {
      if (Object.hasOwn(split, member)) {
        throw new InputError(`the variant ${member} of ${name} collides with a type of that name`);
      }
      split[member] = { kind: "object", fields: fieldsOf(member, shape, shape.variants!, types) };
      return { kind: "ref", name: member };
    });
    split[name] = { kind: "union", members, ...(shape.nullable && { nullable: true }) };
  }
  return split;
}

function fieldsOf(
  name: string,
  whole: { fields: Fields },
  { by, cases }: Variants,
  types: Types,
): Fields {
  const { values, required = [], omitted = [] } = cases[name]!;
  const tag = whole.fields[by];
  const all = tag?.kind === "ref" ? types[tag.name] : tag;
  if (!tag || all?.kind !== "enum") {
    throw new InputError(`the variant ${name} goes by ${quote(by)}, which is not an enum field`);
  }
  const taken = Object.values(cases).flatMap((each) => each.values ?? []);
  const members = all.members.filter(
    ({ value }) => values?.includes(value) ?? !taken.includes(value),
  );

  const { optional, nullable, description } = tag;
  const open = "open" in tag && tag.open;
  const own: Field = members.length > 0 ? { kind: "enum", members } : { kind: "null" };
  Object.assign(own, { description }, !values && { optional, nullable, open });

  return Object.fromEntries(
    Object.entries({ ...whole.fields, [by]: own })
      .filter(([key]) => !omitted.includes(key))
      .map(([key, field]) => [key, required.includes(key) ? asRequired(field) : field]),
  );
}

function asRequired({ optional: _absent, nullable: _null, ...field }: Field): Field {
  return field;
}
