import type { Schemas, Signature } from "../../../src/route-index/schemas.ts";
import { signaturesOf } from "../../../src/route-index/shapes.ts";
import type { Problem } from "../model/problem.ts";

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
        kind: "upkeep",
        place: `schemas.json operations "${key}"`,
        cause: `${call} would ${calls[at] ? `become ${calls[at]}` : "be removed"}, which breaks its callers`,
        fix: "Restore it in annotations.json or corrections.json, or pass --force for a breaking release.",
      });
    }
  }
}
