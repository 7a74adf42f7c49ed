import schemas from "../../routes/schemas.json" with { type: "json" };

const resolve = (shape) => (shape.kind === "ref" ? resolve(schemas.types[shape.name]) : shape);

const FORMATS = {
  "date-time": "2026-10-02T00:00:00Z",
  uri: "https://example.invalid/",
  "data-uri": "data:image/png;base64,AAAA",
  permissions: "0",
};

/** The least value that a shape allows. */
export function least(given, nextId) {
  const shape = resolve(given);
  const values = {
    id: nextId,
    string: () => FORMATS[shape.format] ?? "x".repeat(shape.min || 1),
    integer: () => shape.min ?? 1,
    number: () => shape.min ?? 1,
    flags: () => 0,
    bigint: () => "1",
    boolean: () => true,
    literal: () => shape.value,
    enum: () => shape.members[0].value,
    union: () => least(shape.members[0], nextId),
    array: () => Array.from({ length: shape.min ?? 0 }, () => least(shape.items, nextId)),
    file: () => new File(["bytes"], "a.png"),
    object: () =>
      Object.fromEntries(
        Object.entries(shape.fields)
          .filter(([, field]) => !field.optional)
          .map(([name, field]) => [name, least(field, nextId)]),
      ),
  };
  return values[shape.kind]?.() ?? {};
}
