import type { EnumMember, Field, Schemas, Shape } from "../../src/route-index/schemas.ts";
import { pascalCase } from "../../src/route-index/words.ts";
import type { Module } from "./module.ts";
import { docComment, literal, propertyName, prose } from "./source-text.ts";

export interface TypeContext {
  readonly schemas: Schemas;
  readonly module: Module;
  /** Callers write values of this type, so it takes readonly arrays and an explicit undefined. */
  readonly sent: boolean;
  /** Discord writes values of this type, so it must not promise what only a caller may give. */
  readonly received: boolean;
}

export function idName(kind: string): string {
  return `${pascalCase(kind)}Id`;
}

export function typeText(shape: Shape, context: TypeContext): string {
  return unionOf(casesOf(shape, context));
}

/** The parts of a property's declaration. */
export function propertyOf(
  name: string,
  field: Field,
  context: TypeContext,
): { leadingTrivia: string; name: string; hasQuestionToken: boolean; type: string } {
  const cases = casesOf(field, context);
  return {
    leadingTrivia: docComment(describe(field, cases)),
    name: propertyName(name),
    hasQuestionToken: field.optional === true,
    type: unionOf(field.optional && context.sent ? [...cases, "undefined"] : cases),
  };
}

/** Admits unlisted values, while editors still suggest the listed ones. */
export function openCases(members: readonly EnumMember[]): string[] {
  return [...new Set(members.map(({ value }) => `(${typeof value} & {})`))];
}

function unionOf(cases: string[]): string {
  if (cases.includes("unknown")) return "unknown";
  const absent = ["null", "undefined"].filter((name) => cases.includes(name));
  const present = cases.filter((text) => !absent.includes(text));
  return [...new Set(present), ...absent].join(" | ");
}

function casesOf(shape: Shape, context: TypeContext): string[] {
  const cases = presentCasesOf(shape, context);
  return shape.nullable ? [...cases, "null"] : cases;
}

function presentCasesOf(shape: Shape, context: TypeContext): string[] {
  const { module, schemas, sent, received } = context;
  const bigBits = sent && !received ? ["string", "bigint"] : ["string"];
  switch (shape.kind) {
    case "unknown":
    case "boolean":
    case "null":
    case "number":
    case "bigint":
      return [shape.kind];
    case "integer":
      return ["number"];
    case "flags":
      return schemas.constants[shape.of]?.kind === "bigflags" ? bigBits : ["number"];
    case "string":
      if (shape.format === "permissions") return bigBits;
      if (shape.format === "date-time" && sent && !received) return [module.type("Timestamp")];
      return [shape.format === "data-uri" ? module.type("DataUri") : "string"];
    case "id":
      return [shape.of ? module.type(idName(shape.of)) : "string"];
    case "file":
      return [module.type("FileInput")];
    case "bytes":
      return ["Uint8Array"];
    case "literal":
      return [literal(shape.value)];
    case "enum":
      return [
        ...shape.members.map(({ value }) => literal(value)),
        ...(shape.open ? openCases(shape.members) : []),
      ];
    case "array":
      return [`${sent ? "readonly " : ""}(${typeText(shape.items, context)})[]`];
    case "map": {
      const values = [...casesOf(shape.values, context), ...(sent ? ["undefined"] : [])];
      // Unlike Record, an index signature may refer to the type that holds it.
      return [`{ [key: string]: ${unionOf(values)} }`];
    }
    case "object":
      return [objectText(shape.fields, context)];
    case "union":
      return shape.members.flatMap((member) => casesOf(member, context));
    case "ref": {
      const target = schemas.types[shape.name];
      const opens = shape.open && target?.kind === "enum" && !target.open;
      return [module.type(shape.name), ...(opens ? openCases(target.members) : [])];
    }
  }
}

function objectText(fields: Record<string, Field>, context: TypeContext): string {
  const members = Object.entries(fields).map(([key, field]) => {
    const { leadingTrivia, name, hasQuestionToken, type } = propertyOf(key, field, context);
    return `${leadingTrivia}${name}${hasQuestionToken ? "?" : ""}: ${type};\n`;
  });
  return members.length > 0 ? `{\n${members.join("")}}` : "Record<string, unknown>";
}

/** What the type itself cannot say: a meaning, a format and bounds. */
function describe(field: Field, cases: string[]): string {
  const format = cases.includes("Timestamp") ? undefined : formatOf(field);
  return [prose(field.description ?? ""), format, boundsOf(field)].filter(Boolean).join(" ");
}

function formatOf(shape: Shape): string | undefined {
  if (shape.kind === "flags") return `Bits of \`${shape.of}\`.`;
  if (shape.kind !== "string") return undefined;
  if (shape.format === "date-time") return "An ISO 8601 timestamp.";
  return shape.format === "permissions" ? "Permission bits." : undefined;
}

function boundsOf({ kind, min, max }: Shape): string | undefined {
  const unit = kind === "string" ? " character" : kind === "array" ? " item" : "";
  const counted = (count: number): string => `${count}${unit}${unit && count !== 1 ? "s" : ""}.`;
  const least = unit && min === 0 ? undefined : min;
  if (max === undefined) return least === undefined ? undefined : `At least ${counted(least)}`;
  if (least === undefined) return `At most ${counted(max)}`;
  return least === max ? `Exactly ${counted(max)}` : `From ${least} to ${counted(max)}`;
}
