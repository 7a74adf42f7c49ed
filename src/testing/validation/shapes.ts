import type { Field, Shape } from "../../route-index/schemas.ts";
import { isFields, lengthOf, type Fields } from "../api/fields.ts";
import type { Store } from "../store/store.ts";
import { ruleOf } from "./fields.ts";
import { badLength, required, type Path, type Problem } from "./problems.ts";

export interface Reading {
  /** Follows a ref. */
  resolve: (shape: Shape) => Shape;
  /** The name of the type that a ref leads to. */
  nameOf: (shape: Shape) => string;
  /** The names of the multipart fields that held a file. */
  files: readonly string[];
  store: Store;
  problems: Problem[];
}

const BOOLEANS = new Map<unknown, boolean>([
  [true, true],
  ["true", true],
  [1, true],
  [false, false],
  ["false", false],
  [0, false],
]);

/**
 * Reads a value as Discord does, and adds what is wrong with it to `problems`. Discord drops the
 * fields that it does not know, and takes a number for a string or a string for a number.
 */
export function readValue(given: Shape, value: unknown, path: Path, reading: Reading): unknown {
  const shape = reading.resolve(given);
  const fail = (code: string, message: string): void =>
    void reading.problems.push({ path, code, message });
  const { min = shape.min, max = shape.max } = given;
  const checkLength = (length: number): void => {
    if (length < (min ?? 0) || length > (max ?? Infinity))
      reading.problems.push(badLength(path, min, max));
  };

  if (shape.kind === "unknown") return value;
  if (value === null && (given.nullable || shape.nullable || shape.kind === "null")) return null;
  if (value === null && typeof path.at(-1) === "number")
    return fail("LIST_ITEM_VALUE_REQUIRED", "List item values are required");
  if (shape.kind === "union") return readUnion(shape.members, value, path, reading);
  if (value === null) return void reading.problems.push(required(path));
  const text = typeof value === "string" || typeof value === "number" ? String(value) : undefined;
  const shown = (): string => text ?? JSON.stringify(value);

  switch (shape.kind) {
    case "object":
    case "map":
      if (!isFields(value)) {
        const type = shape.kind === "object" && path.length > 0 ? "Model" : "Dict";
        const message = `Only dictionaries may be used in a ${type}Type`;
        return fail(`${type.toUpperCase()}_TYPE_CONVERT`, message);
      }
      if (shape.kind === "object") {
        return readObject(reading.nameOf(given), shape.fields, value, path, reading);
      }
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [
          key,
          readValue(shape.values, item, [...path, key], reading),
        ]),
      );
    case "array":
      if (!Array.isArray(value))
        return fail("LIST_TYPE_CONVERT", "Only iterables may be used in a ListType");
      checkLength(value.length);
      return value.map((item, position) =>
        readValue(shape.items, item, [...path, position], reading),
      );
    case "string":
      if (text === undefined)
        return fail("STRING_TYPE_CONVERT", `Could not interpret "${shown()}" as string.`);
      if (min !== undefined || text.length > (max ?? Infinity)) checkLength(lengthOf(text));
      return checkFormat(shape.format, text, fail);
    case "id":
    case "bigint":
      if (text !== undefined && /^\d+$/.test(text)) return text;
      return fail(
        "NUMBER_TYPE_COERCE",
        `Value "${shown()}" is not ${shape.kind === "id" ? "snowflake" : "int"}.`,
      );
    case "integer":
    case "flags":
    case "number": {
      const number = text ? Number(text) : NaN;
      const type = shape.kind === "number" ? "float" : "int";
      if (!(type === "int" ? Number.isInteger(number) : Number.isFinite(number))) {
        return fail("NUMBER_TYPE_COERCE", `Value "${shown()}" is not ${type}.`);
      }
      if (number < (min ?? -Infinity))
        fail("NUMBER_TYPE_MIN", `${type} value should be greater than or equal to ${min}.`);
      if (number > (max ?? Infinity))
        fail("NUMBER_TYPE_MAX", `${type} value should be less than or equal to ${max}.`);
      return number;
    }
    case "boolean":
      return BOOLEANS.get(value) ?? fail("BOOLEAN_TYPE_CONVERT", "Must be either true or false.");
    case "literal":
    case "enum": {
      const choices = choicesOf(shape);
      const choice = choices.find((each) => String(each) === shown());
      const open = shape.kind === "enum" && (shape.open || (given.kind === "ref" && given.open));
      return (
        choice ??
        (open ? value : fail("BASE_TYPE_CHOICES", `Value must be one of (${choices.join(", ")}).`))
      );
    }
    default:
      return value;
  }
}

function checkFormat(
  format: string | undefined,
  text: string,
  fail: (code: string, message: string) => void,
): string {
  if (format === "uri" && text !== "" && !URL.canParse(text)) {
    fail("URL_TYPE_INVALID_URL", "Not a well formed URL.");
  } else if (
    format === "date-time" &&
    !(/^\d{4}-\d\d-\d\d/.test(text) && Date.parse(text) > -Infinity)
  ) {
    fail("DATE_TIME_TYPE_PARSE", `Could not parse ${text}. Should be ISO8601.`);
  } else if (format === "data-uri" && text !== "" && !/^data:[^,]*;base64,/.test(text)) {
    fail("IMAGE_INVALID", "Invalid image data");
  } else if (format === "permissions" && !/^\d+$/.test(text)) {
    fail("NUMBER_TYPE_COERCE", `Value "${text}" is not int.`);
  }
  return text;
}

function readObject(
  type: string,
  fields: Record<string, Field>,
  value: Fields,
  path: Path,
  reading: Reading,
): Fields {
  const { problems, files, store } = reading;
  const read: Fields = {};
  for (const name in fields) {
    const field = fields[name]!;
    let given = value[name];
    if (given === undefined) {
      if (!field.optional && !files.includes(name)) problems.push(required([...path, name]));
      continue;
    }
    const rule = ruleOf(type, name);
    if (rule?.tidy && typeof given === "string") given = rule.tidy(given);
    const earlier = problems.length;
    read[name] = readValue(field, given, [...path, name], reading);
    if (!read[name] || problems.length > earlier) continue;
    const wrong = rule?.check?.(read[name], value, store);
    if (!wrong) continue;
    const [code, message, ...inner] = wrong;
    problems.push({ path: [...path, name, ...inner], code, message });
  }
  return read;
}

/** Reads a value as the member that it was meant to be, so that problems are about that member. */
function readUnion(members: Shape[], value: unknown, path: Path, reading: Reading): unknown {
  let candidates = members;
  if (isFields(value)) {
    const objects = objectsIn(members, reading);
    const tag = "entity_type" in value ? "entity_type" : "type";
    const typesOf = ({ fields }: Member): unknown[] =>
      fields[tag] ? choicesOf(reading.resolve(fields[tag])) : [];
    const typed = objects.filter((member) => {
      const types = typesOf(member).map(String);
      return (
        value[tag] == null || types.length === 0 || types.includes(String(value[tag] as number))
      );
    });
    if (objects.length > 0 && typed.length === 0) {
      const message = `Value of field "${tag}" must be one of (${objects.flatMap(typesOf).join(", ")}).`;
      return void reading.problems.push({ path, code: "UNION_TYPE_CHOICES", message });
    }
    // Members with only optional fields fit anything, so the one that knows the most fields is meant.
    const known = typed.map(
      ({ fields }) => Object.keys(value).filter((name) => Object.hasOwn(fields, name)).length,
    );
    if (typed.length > 0)
      candidates = typed
        .filter((_, n) => known[n] === Math.max(...known))
        .map(({ shape }) => shape);
  }

  const attempts = candidates.map((member) => {
    const problems: Problem[] = [];
    return { problems, read: readValue(member, value, path, { ...reading, problems }) };
  });
  const fitting = attempts.filter(({ problems }) => problems.length === 0);
  // A member that takes the value as it is beats one that would convert it.
  const best = fitting.find(({ read }) => read === value) ?? fitting[0] ?? attempts[0]!;
  for (const problem of best.problems) reading.problems.push(problem);
  return best.read;
}

/** `shape` stays a ref, as the rules for its fields go by its name. */
interface Member {
  shape: Shape;
  fields: Record<string, Field>;
}

function objectsIn(members: Shape[], reading: Reading): Member[] {
  return members.flatMap((shape) => {
    const target = reading.resolve(shape);
    if (target.kind === "union") return objectsIn(target.members, reading);
    return target.kind === "object" ? { shape, fields: target.fields } : [];
  });
}

function choicesOf(shape: Shape): (string | number | boolean)[] {
  if (shape.kind === "literal") return [shape.value];
  return shape.kind === "enum" ? shape.members.map(({ value }) => value) : [];
}
