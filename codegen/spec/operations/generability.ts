import { CALL_OPTION_NAMES } from "../../../src/errors/option-checks.ts";
import { shapesIn, signaturesOf } from "../../../src/route-index/shapes.ts";
import { memberKey } from "../../../src/route-index/words.ts";
import type { Problem } from "../model/problem.ts";
import { allFields, replaceShape, everyShapeOf, variants, type Types } from "../model/shapes.ts";
import type { Draft } from "./operations.ts";
import { annotationPlace } from "./routes.ts";

/** Reports what would give no SDK, or a broken one, and leaves something safe in its place. */
export function checkGenerates(drafts: Draft[], types: Types, problems: Problem[]): void {
  problems.push(
    ...numberRepeatedNames(drafts),
    ...drafts.flatMap((draft) => [
      ...dropOptionNames(draft, types),
      ...findLooseFiles(draft, types),
    ]),
    ...numberRepeatedMembers(types),
    ...dropPrototypeFields(types),
    ...blankDanglingRefs(drafts, types),
  );
}

function* numberRepeatedNames(drafts: Draft[]): Generator<Problem> {
  const names = new Set<string>();
  // A function that users already call keeps its name.
  for (const { route, operation } of drafts.toSorted((a, b) => Number(a.isNew) - Number(b.isNew))) {
    for (const signature of signaturesOf(operation)) {
      const wanted = signature.name;
      if (names.has(wanted)) {
        yield {
          kind: "clash",
          place: route.place,
          cause: `another function is called ${wanted}`,
          fix: `Choose another "function" in ${annotationPlace(route)}.`,
        };
      }
      for (let number = 2; names.has(signature.name); number++)
        signature.name = `${wanted}${number}`;
      names.add(signature.name);
    }
  }
}

function* numberRepeatedMembers(types: Types): Generator<Problem> {
  for (const [place, shape] of Object.entries(types)) {
    const keys = new Set<string>();
    for (const member of shape.kind === "enum" ? shape.members : []) {
      if (member.name === undefined) continue;
      const wanted = memberKey(member.name);
      if (keys.has(wanted)) {
        yield {
          kind: "untyped",
          place,
          cause: `two of its values would be called ${wanted}`,
          fix: 'Add a "replace" correction that names them apart.',
        };
      }
      for (let number = 2; keys.has(memberKey(member.name)); number++)
        member.name = `${wanted}${number}`;
      keys.add(memberKey(member.name));
    }
  }
}

function* dropOptionNames({ route, operation }: Draft, types: Types): Generator<Problem> {
  for (const { fields } of variants(operation.query, types)) {
    for (const name of CALL_OPTION_NAMES.filter((option) => option in fields)) {
      delete fields[name];
      yield {
        kind: "untyped",
        place: route.place,
        cause: `the query parameter "${name}" has the name of a call option`,
        fix: `Add a "remove" correction for it; callers then send it in searchParams.`,
      };
    }
  }
}

function* findLooseFiles({ route, operation }: Draft, types: Types): Generator<Problem> {
  const shapes = variants(operation.body, types).flatMap(shapesIn);
  if (operation.wire?.upload || !shapes.some(({ kind }) => kind === "file")) return;
  // Sent as JSON, a file would silently become `{}`.
  operation.body = { kind: "unknown" };
  yield {
    kind: "untyped",
    place: route.place,
    cause: "the body holds a file, and nothing says how it travels",
    fix: `Add "wire": { "upload": "attachments" }, or { "upload": { "part": FIELD } }, to ${annotationPlace(route)}.`,
  };
}

function* dropPrototypeFields(types: Types): Generator<Problem> {
  for (const { path, name, owner } of allFields(types)) {
    if (!["__proto__", "prototype", "constructor"].includes(name)) continue;
    delete owner.fields[name];
    yield {
      kind: "untyped",
      place: path,
      cause: "a field cannot have this name",
      fix: 'Add a "remove" correction for it.',
    };
  }
}

function* blankDanglingRefs(drafts: Draft[], types: Types): Generator<Problem> {
  const roots = [
    ...Object.entries(types),
    ...drafts.flatMap(({ operation }) =>
      signaturesOf(operation)
        .flatMap(everyShapeOf)
        .map((shape) => [operation.name, shape] as const),
    ),
  ];
  for (const [place, root] of roots) {
    for (const shape of shapesIn(root)) {
      if (shape.kind !== "ref" || Object.hasOwn(types, shape.name)) continue;
      yield {
        kind: "invalid",
        place,
        cause: `it refers to ${shape.name}, which is not a type`,
        fix: "Correct that name in annotations.json, corrections.json or userdoccers.json.",
      };
      replaceShape(shape, { kind: "unknown" });
    }
  }
}
