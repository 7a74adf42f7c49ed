import { CALL_OPTION_NAMES } from "../../src/runtime/endpoint.ts";
import type { Schemas, Shape, Signature } from "../format/schemas.ts";
import type { Draft } from "./operations.ts";
import { signaturesOf } from "./output.ts";
import type { Problem } from "./problem.ts";
import { annotationPlace } from "./routes.ts";
import { become, descendants, variants, type Types } from "./shapes.ts";

/** A function as its callers write it, as in `channels.update(channel_id, body)`. */
export function callOf({ name, params, body }: Signature): string {
  return `${name}(${[...params.map((param) => param.name), ...(body ? ["body"] : [])].join(", ")})`;
}

/** Names and argument lists are a promise to users: a refresh may add to them, and nothing else. */
export function checkCallsKept(previous: Schemas, next: Schemas, problems: Problem[]): void {
  for (const [key, before] of Object.entries(previous.operations)) {
    const after = next.operations[key];
    if (!after) continue;
    const calls = signaturesOf(after).map(callOf);
    for (const [at, call] of signaturesOf(before).map(callOf).entries()) {
      if (calls.includes(call)) continue;
      problems.push({
        place: `schemas.json operations "${key}"`,
        cause: `${call} would ${calls[at] ? `become ${calls[at]}` : "be removed"}, which breaks its callers`,
        fix: "Restore it in annotations.json or corrections.json, or pass --force for a breaking release.",
      });
    }
  }
}

/** Reports what would stop the generator, and puts something that compiles in its place. */
export function checkGenerates(drafts: Draft[], types: Types, problems: Problem[]): void {
  const names = new Set<string>();
  for (const { route, operation } of drafts) {
    const place = annotationPlace(route);
    for (const signature of signaturesOf(operation)) {
      if (names.has(signature.name)) {
        problems.push({
          place,
          cause: `another function is called ${signature.name}`,
          fix: 'Choose another "function".',
        });
      }
      const wanted = signature.name;
      for (let number = 2; names.has(signature.name); number++)
        signature.name = `${wanted}${number}`;
      names.add(signature.name);
    }

    for (const { fields } of variants(operation.query, types)) {
      for (const name of CALL_OPTION_NAMES.filter((option) => option in fields)) {
        problems.push({
          place: route.place,
          cause: `the query parameter "${name}" has the name of a call option`,
          fix: "Pass --force to leave it out; callers then send it in searchParams.",
        });
        delete fields[name];
      }
    }

    const takesFile = variants(operation.body, types)
      .flatMap(descendants)
      .some(({ kind }) => kind === "file");
    if (takesFile && !operation.wire?.upload) {
      problems.push({
        place,
        cause: "the body holds a file, and nothing says how it travels",
        fix: 'Add "wire": { "upload": … }.',
      });
    }
  }

  const roots = [
    ...Object.entries(types),
    ...drafts.flatMap(({ operation }) =>
      signaturesOf(operation)
        .flatMap(shapesOf)
        .map((shape) => [operation.name, shape] as const),
    ),
  ];
  for (const [owner, root] of roots) {
    for (const shape of descendants(root)) {
      if (shape.kind !== "ref" || Object.hasOwn(types, shape.name)) continue;
      problems.push({
        place: owner,
        cause: `it refers to ${shape.name}, which is not a type`,
        fix: "Correct that name in annotations.json, corrections.json or userdoccers.json.",
      });
      become(shape, { kind: "unknown" });
    }
  }
}

export function shapesOf({ params, body, query, result, item }: Signature): Shape[] {
  return [...params.map(({ shape }) => shape), body, query, result, item].filter(
    (shape) => shape !== undefined,
  );
}
