import { operationKey, type Schemas, type Shape } from "../../src/route-index/schemas.ts";
import { contentOf } from "../../codegen/refresh/userdoccers/content.ts";
import { Links, subsections } from "../../codegen/refresh/userdoccers/links.ts";
import { readPages, type Section } from "../../codegen/refresh/userdoccers/pages.ts";
import { readBotRoute } from "../../codegen/refresh/userdoccers/routes.ts";
import exampleTypes from "./example-types.json" with { type: "json" };
import { Findings } from "./findings.ts";
import { ofShape, type Variant } from "./variants.ts";

type Fact = [aspect: string, place: string, difference: string | false];

/** Checks the examples of example-types.json, and the example answer of every bot route. */
export async function checkExamples({ operations, types }: Schemas, pagesDir: string) {
  const pages = await readPages(pagesDir);
  const links = new Links(pages);
  const examples: [Section, Shape][] = Object.entries(exampleTypes).map(([address, type]) => {
    const name = type.replace("[]", "");
    const section = links.follow(address);
    if (!section) throw new Error(`example-types.json: the pages have no ${address}`);
    if (!types[name]) throw new Error(`example-types.json: there is no type ${name}`);
    const ref: Shape = { kind: "ref", name };
    return [section, name === type ? ref : { kind: "array", items: ref }];
  });
  for (const section of pages.flatMap((page) => page.sections)) {
    const route = readBotRoute(section);
    const result = route && operations[operationKey(route)]?.result;
    if (!result) continue;
    for (const part of subsections(section)) {
      if (part.head.startsWith("Example Response")) examples.push([part, result]);
    }
  }

  const findings = new Findings();
  for (const [section, shape] of examples) {
    const place = `${section.page.url} ${section.head}`;
    const value = parseExample(section);
    findings.record("examples that are JSON", section.place, value === undefined && "not JSON");
    if (value === undefined) continue;
    for (const fact of checkValue(value, ofShape(shape, types), place)) findings.record(...fact);
  }
  return findings;
}

function parseExample(section: Section): unknown {
  try {
    return JSON.parse(contentOf(section).jsonBlocks[0]);
  } catch {
    return undefined;
  }
}

export function checkValue(value: unknown, variants: Variant[], place: string): Fact[] {
  if (variants.some(({ kind }) => kind === "unknown")) return [];
  const kind = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  const fitting = variants.filter((each) => (each.kind === "map" ? "object" : each.kind) === kind);
  const facts: Fact[] = [["kind", place, fitting.length === 0 && `is ${kind}`]];
  if (fitting.length === 0) return facts;

  if (typeof value !== "object" || value === null) {
    if (fitting.some((each) => each.value !== undefined)) {
      const isListed = fitting.some((each) => each.value === value);
      facts.push(["enum values", place, !isListed && `has unlisted ${JSON.stringify(value)}`]);
    }
    return facts;
  }
  // Of a union's members, the one that fits best is the one meant. Its `type` says most.
  const cost = (all: Fact[]) =>
    all.reduce((sum, [aspect, , how]) => sum + (how ? (aspect === "tag" ? 1000 : 1) : 0), 0);
  const [best] = fitting
    .map((variant) => checkContents(value, variant, variant.name ?? place))
    .sort((a, b) => cost(a) - cost(b));
  return [...facts, ...best.filter(([aspect]) => aspect !== "tag")];
}

function checkContents(value: object, variant: Variant, place: string): Fact[] {
  if (variant.items) {
    const items = variant.items();
    return Object.values(value).flatMap((item) => checkValue(item, items, `${place}[]`));
  }
  const fields = variant.fields!();
  const facts: Fact[] = [];
  for (const [key, { optional }] of fields) {
    if (!optional) facts.push(["required fields", `${place}.${key}`, !(key in value) && "missing"]);
  }
  for (const [key, item] of Object.entries(value)) {
    const field = fields.get(key);
    facts.push(["known fields", `${place}.${key}`, !field && "not in ours"]);
    const inner = field ? checkValue(item, field.variants, `${place}.${key}`) : [];
    if (key.endsWith("type") && inner.some(([, , how]) => how)) facts.push(["tag", place, key]);
    facts.push(...inner);
  }
  return facts;
}
