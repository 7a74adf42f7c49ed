import * as v from "valibot";
import { readEdited } from "../../../src/route-index/annotations.ts";
import { matcher } from "../model/pattern.ts";
import { stale, type Problem } from "../model/problem.ts";
import { allFields, type Types } from "../model/shapes.ts";

/** `routes/descriptions.json`: what fields mean, for hovers. */
const DescriptionsSchema = v.strictObject({
  version: v.literal(1),
  descriptions: v.array(
    v.strictObject({
      /** Types, or `Type.field` paths of inline objects, where `*` stands for anything. */
      in: v.pipe(v.array(v.string()), v.nonEmpty()),
      fields: v.record(
        v.string(),
        v.pipe(v.string(), v.endsWith(".", "must end with a full stop")),
      ),
    }),
  ),
});

export type Descriptions = v.InferOutput<typeof DescriptionsSchema>["descriptions"];

export function readDescriptions(file: string): Descriptions {
  return readEdited(file, DescriptionsSchema).descriptions;
}

/** Gives each field the first description that fits it. One that no field gets is stale. */
export function describeFields(
  descriptions: Descriptions,
  types: Types,
  problems: Problem[],
): void {
  const undescribed = new Set(allFields(types));
  for (const [position, group] of descriptions.entries()) {
    const owners = group.in.map(matcher);
    const texts = new Map(Object.entries(group.fields));
    const unused = new Set(texts.keys());
    for (const place of undescribed) {
      const { path, name, field } = place;
      const text = texts.get(name);
      if (!text || !owners.some((fits) => fits(path.slice(0, -name.length - 1)))) continue;
      field.description = text;
      undescribed.delete(place);
      unused.delete(name);
    }
    for (const name of unused) {
      const place = `descriptions.json descriptions[${position}] "${name}"`;
      problems.push(stale(place, "it describes no field"));
    }
  }
}
