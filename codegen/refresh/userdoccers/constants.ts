import * as apiTypes from "discord-api-types/v10";
import type { Constants, Schemas, Shape } from "../../../src/route-index/schemas.ts";
import { pascalCase } from "../../../src/route-index/words.ts";
import { bare, contentOf } from "./content.ts";
import type { Links } from "./links.ts";
import { staleEntry, type StaleEntry, type Settings } from "./settings.ts";

type Member = [name: string, value: number];
type Report = (problem: StaleEntry) => void;

// JavaScript's `&` and `|` work on 32 signed bits, so a higher flag would test as never set.
const HIGHEST_NUMBER_BIT = 30;

export function readConstants(
  settings: Settings,
  links: Links,
  report: Report,
): Record<string, Constants> {
  const constants: Record<string, Constants> = {};
  for (const [name, { kind, ...from }] of Object.entries(settings.constants)) {
    const known = from.package ? packageMembers(from.package, kind) : [];
    const listed = from.table ? tableMembers(from.table, links) : [];
    if (from.package && known.length === 0) {
      report(staleEntry(`constants.${name}`, `discord-api-types has no ${from.package}`));
    }
    if (from.table && listed.length === 0) {
      report(staleEntry(`constants.${name}`, `the pages have no table of bits at ${from.table}`));
    }
    const others = listed.filter(([key, bit]) => !known.some(([k, b]) => k === key || b === bit));
    const sourced = [...known, ...others];
    const added = Object.entries(from.add ?? {});
    for (const [key, value] of added) {
      if (sourced.some(([k, b]) => k === key || b === value))
        report(staleEntry(`constants.${name}`, `a source now has ${key}, or its value`));
    }
    const members = [...sourced, ...added]
      .filter(([, value]) => kind !== "flags" || value <= HIGHEST_NUMBER_BIT)
      .sort((a, b) => a[1] - b[1]);
    constants[name] = { kind, values: Object.fromEntries(members) };
  }
  return constants;
}

function packageMembers(exported: string, kind: Constants["kind"]): Member[] {
  const values: unknown = Reflect.get(apiTypes, exported);
  return Object.entries(values ?? {}).flatMap(([name, value]): Member[] => {
    // A compiled enum also maps each value back to its name.
    if (typeof value !== "number" && typeof value !== "bigint") return [];
    if (kind === "codes") return [[name, Number(value)]];
    const binary = value.toString(2);
    return /^10*$/.test(binary) ? [[name, binary.length - 1]] : [];
  });
}

function tableMembers(address: string, links: Links): Member[] {
  const section = links.follow(address);
  return (section ? contentOf(section).rows : []).flatMap(({ value = "", name }): Member[] => {
    const bit = /\b1 << (\d+)/.exec(value)?.[1];
    return bit && name ? [[pascalCase(bare(name)), Number(bit)]] : [];
  });
}

/** Turns the integer fields that the settings list into flags, in place. */
export function markFlags(
  { types, operations }: Pick<Schemas, "types" | "operations">,
  settings: Settings,
  report: Report,
): void {
  const fieldsOf = (shape: Shape | undefined): Record<string, Shape> => {
    if (shape?.kind === "ref") return fieldsOf(types[shape.name]);
    if (shape?.kind === "array") return fieldsOf(shape.items);
    return shape?.kind === "object" ? shape.fields : {};
  };
  for (const [name, { fields }] of Object.entries(settings.constants)) {
    for (const entry of fields) {
      const [, owner = "", key = ""] = /^(.*)[. ](\w+)$/.exec(entry) ?? [];
      const siblings = fieldsOf(types[owner] ?? operations[owner]?.body);
      const field = siblings[key];
      const target = field?.kind === "ref" ? types[field.name] : field;
      if (!field || (target?.kind !== "integer" && target?.kind !== "flags")) {
        report(staleEntry(`constants.${name}`, `the spec has no integer field ${entry}`));
        continue;
      }
      siblings[key] = {
        kind: "flags",
        of: name,
        ...(field.nullable && { nullable: true }),
        ...("optional" in field && { optional: true }),
      };
    }
  }
}
