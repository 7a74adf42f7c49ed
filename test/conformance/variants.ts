import { fileURLToPath } from "node:url";
import { Project, ts } from "ts-morph";
import type { Schemas, Shape } from "../../src/route-index/schemas.ts";

/** One alternative of a type. Shapes and TypeScript types are both reduced to lists of these. */
export interface Variant {
  kind:
    "unknown" | "null" | "string" | "number" | "boolean" | "bigint" | "array" | "map" | "object";
  /** Set on a literal. */
  value?: string | number;
  /** The named type that it belongs to. */
  name?: string | undefined;
  /** Equal for two variants of one declaration, so that recursion can end. */
  identity?: object;
  /** An array's items, or a map's values. */
  items?: () => Variant[];
  fields?: () => Map<string, Member>;
}

export interface Member {
  optional: boolean;
  variants: Variant[];
}

export function ofShape(shape: Shape, types: Schemas["types"], name?: string): Variant[] {
  const read = (inner: Shape) => ofShape(inner, types);
  const widened = (variants: Variant[]): Variant[] => [...variants, { kind: variants[0].kind }];
  if (shape.nullable) {
    const { nullable: _, ...rest } = shape;
    return [...ofShape(rest, types, name), { kind: "null" }];
  }
  switch (shape.kind) {
    case "ref": {
      const variants = ofShape(types[shape.name], types, shape.name);
      return shape.open ? widened(variants) : variants;
    }
    case "union":
      return shape.members.flatMap((member) => ofShape(member, types, name));
    case "enum": {
      const variants = shape.members.map(({ value }) => literal(value, name));
      return shape.open ? widened(variants) : variants;
    }
    case "literal":
      return [typeof shape.value === "boolean" ? { kind: "boolean" } : literal(shape.value)];
    case "array":
      return [{ kind: "array", name, items: () => read(shape.items) }];
    case "map":
      return [{ kind: "map", name, items: () => read(shape.values) }];
    case "object": {
      const members = () =>
        Object.entries(shape.fields).map(
          ([key, field]) => [key, { optional: !!field.optional, variants: read(field) }] as const,
        );
      return [{ kind: "object", name, identity: shape.fields, fields: () => new Map(members()) }];
    }
    case "id":
      return [{ kind: "string" }];
    case "integer":
    case "flags":
      return [{ kind: "number" }];
    case "file":
    case "bytes":
      return [{ kind: "unknown" }];
    default:
      return [{ kind: shape.kind }];
  }
}

function literal(value: string | number, name?: string): Variant {
  return { kind: typeof value === "number" ? "number" : "string", value, name };
}

/** Looks up the types that a module exports, as the TypeScript checker sees them. */
export function openModule(file: string): (name: string) => Variant[] | undefined {
  const project = new Project({
    tsConfigFilePath: fileURLToPath(new URL("../../tsconfig.json", import.meta.url)),
    skipAddingFilesFromTsConfig: true,
    skipFileDependencyResolution: true,
  });
  const source = project.addSourceFileAtPath(file);
  const checker = project.getTypeChecker().compilerObject;
  const exported = checker.getExportsOfModule(source.getSymbolOrThrow().compilerSymbol);

  const read = (type: ts.Type): Variant[] => {
    const is = (flags: ts.TypeFlags) => (type.flags & flags) !== 0;
    if (is(ts.TypeFlags.Never | ts.TypeFlags.Undefined | ts.TypeFlags.Void)) return [];
    if (is(ts.TypeFlags.Any | ts.TypeFlags.Unknown)) return [{ kind: "unknown" }];
    if (is(ts.TypeFlags.Null)) return [{ kind: "null" }];
    if (is(ts.TypeFlags.BooleanLike)) return [{ kind: "boolean" }];
    // It only puts advice in an error, and has no value.
    if (type.getSymbol()?.name === "Advice") return [];
    if (type.isUnion()) return type.types.flatMap(read);
    if (type.isStringLiteral() || type.isNumberLiteral()) return [literal(type.value)];
    if (is(ts.TypeFlags.StringLike)) return [{ kind: "string" }];
    if (is(ts.TypeFlags.NumberLike)) return [{ kind: "number" }];
    if (is(ts.TypeFlags.BigIntLike)) return [{ kind: "bigint" }];
    // A branded or open primitive.
    const primitive =
      type.isIntersection() && type.types.find((part) => !(part.flags & ts.TypeFlags.Object));
    if (primitive) return read(primitive);

    const items = checker.isArrayLikeType(type) && type.getNumberIndexType();
    if (items) return [{ kind: "array", items: () => read(items) }];
    const values = type.getStringIndexType();
    if (values) return [{ kind: "map", items: () => read(values) }];
    const members = () =>
      checker
        .getPropertiesOfType(type)
        .map((property): [string, Member] => [
          property.name,
          {
            optional: (property.flags & ts.SymbolFlags.Optional) !== 0,
            variants: read(checker.getTypeOfSymbol(property)),
          },
        ])
        .filter(([, { variants }]) => variants.length > 0);
    return [{ kind: "object", identity: type, fields: () => new Map(members()) }];
  };

  return (name) => {
    const symbol = exported.find((each) => each.name === name);
    return symbol && read(checker.getDeclaredTypeOfSymbol(symbol));
  };
}
