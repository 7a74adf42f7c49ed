import { InputError, quote } from "../../src/route-index/input-error.ts";
import type { Constants, Schemas } from "../../src/route-index/schemas.ts";
import { memberKey } from "../../src/route-index/words.ts";
import type { Module, Modules } from "./module.ts";
import { docComment, literal, propertyName } from "./source-text.ts";
import { openCases, typeText } from "./type-text.ts";

export const CONSTANTS_FILE = "values/constants.ts";

// Plain literals, not shifts: a bundler drops an unused object only when it has no expression.
const CONSTANT_KINDS: Record<Constants["kind"], { doc: string; value(n: number): unknown }> = {
  flags: { doc: "Bits to combine with `|`.", value: (bit) => 2 ** bit },
  bigflags: { doc: "Bits to combine with `|`, as bigints.", value: (bit) => 1n << BigInt(bit) },
  codes: { doc: "", value: (code) => code },
};

/** Emits enums, flags and codes, each as a const object and a literal union of one name. */
export function emitConstants(modules: Modules, schemas: Schemas): void {
  const enums = sortedEntries(schemas.types).flatMap(([name, shape]) =>
    shape.kind === "enum" ? [[name, shape] as const] : [],
  );
  if (enums.length + Object.keys(schemas.constants).length === 0) return;
  const module = modules.file(CONSTANTS_FILE);

  for (const [name, shape] of enums) {
    module.declare(name, `the type ${name}`);
    const members = shape.members.flatMap((member): [string, unknown][] =>
      member.name === undefined ? [] : [[memberKey(member.name), member.value]],
    );
    if (members.length === shape.members.length) {
      const others = [
        ...(shape.open ? openCases(shape.members) : []),
        ...(shape.nullable ? ["null"] : []),
      ];
      addObject(modules, module, { name, doc: "", members, others });
    } else {
      const type = typeText(shape, { schemas, module, sent: true, received: true });
      module.add({ kind: modules.kinds.TypeAlias, name, isExported: true, type });
    }
  }

  for (const [name, { kind, values }] of sortedEntries(schemas.constants)) {
    module.declare(name, `the constants ${name}`);
    const rule = CONSTANT_KINDS[kind];
    const members = Object.entries(values).map(([key, n]): [string, unknown] => [
      key,
      rule.value(n),
    ]);
    addObject(modules, module, { name, doc: rule.doc, members, others: [] });
  }
}

interface ConstObject {
  name: string;
  doc: string;
  members: [string, unknown][];
  /** Further cases of the type. */
  others: string[];
}

function addObject(modules: Modules, module: Module, object: ConstObject): void {
  const { name, doc, members, others } = object;
  const seen = new Set<string>();
  const lines = members.map(([key, value]) => {
    if (seen.has(key)) throw new InputError(`${name} has two members named ${quote(key)}`);
    seen.add(key);
    return `${propertyName(key)}: ${literal(value)},\n`;
  });
  module.add(modules.constant(name, `{\n${lines.join("")}} as const`, { doc: docComment(doc) }), {
    kind: modules.kinds.TypeAlias,
    name,
    isExported: true,
    type: [`(typeof ${name})[keyof typeof ${name}]`, ...others].join(" | "),
  });
}

function sortedEntries<Value>(record: Record<string, Value>): [string, Value][] {
  return Object.entries(record).toSorted(([a], [b]) => (a < b ? -1 : 1));
}
