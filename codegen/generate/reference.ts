import type { Schemas, Shape } from "../../src/route-index/schemas.ts";
import { shapesIn } from "../../src/route-index/shapes.ts";
import { isUnofficial } from "./function-doc.ts";
import { MARKDOWN_HEADER } from "./header.ts";
import { permissionSentences } from "./permission-text.ts";
import type { PlannedFunction, PlannedResource } from "./plan.ts";
import { singleLine } from "./source-text.ts";
import { findTypeUsage } from "./type-usage.ts";

const INTRODUCTION = `# Route reference

${MARKDOWN_HEADER}

Every function of the client, with the facts that the rate limiter takes from the route index. Each
function carries the same facts as \`.route\`.

- **Major**: the parameter whose every value has a counter of its own.
- **Family**: routes of one family share a counter.
- **Global**: whether calls count towards the global limit.
- **Model**: how the bucket is expected to refill. Discord's headers overrule it.
- **Remarks**: _unofficial_ routes are not documented by Discord, _deprecated_ ones are on their way
  out, and _gone_ ones are no longer answered. _Paged_ functions also have \`.all()\`.
- **Permissions**: what the bot needs, model-labelled from Discord's docs.`;

/** The route reference, in Markdown. */
export function referenceOf(resources: readonly PlannedResource[], schemas: Schemas): string {
  const functions = resources.flatMap((resource) => resource.functions);
  const routes = functions.filter((planned) => !planned.route.aliasOf).length;
  const sections = [
    INTRODUCTION,
    `There are ${functions.length} functions for ${routes} routes.`,
    ...resources.flatMap(({ name, functions: members }) => [
      `## ${name}`,
      table(
        [
          "Function",
          "Method",
          "Path",
          "Major",
          "Family",
          "Global",
          "Model",
          "Remarks",
          "Permissions",
        ],
        members.map(rowOf),
      ),
    ]),
    "## What stays unknown",
    "No source gives these a type, so they are `unknown`, or hold an `unknown`.",
    table(["Function or type", "Unknown"], unknownRows(resources, schemas)),
  ];
  return `${sections.join("\n\n")}\n`;
}

function rowOf(planned: PlannedFunction): string[] {
  const { method, path, major, family, global, model, aliasOf } = planned.route;
  const remarks = [
    isUnofficial(planned) && "unofficial",
    planned.status?.kind,
    planned.wire?.paging && "paged",
    aliasOf && `alias of ${code(aliasOf)}`,
  ];
  return [
    code(planned.name),
    method,
    code(path),
    major ? code(major) : "",
    plain(family ?? ""),
    global ? "yes" : "no",
    model,
    remarks.filter(Boolean).join(", "),
    planned.permissions
      ? permissionSentences(planned.permissions).join(" ").replaceAll("|", "\\|")
      : "",
  ];
}

function unknownRows(resources: readonly PlannedResource[], schemas: Schemas): string[][] {
  const holdsUnknown = (shape: Shape | undefined): boolean =>
    !!shape && shapesIn(shape).some(({ kind }) => kind === "unknown");
  const rowFor = (name: string, parts: string[]): string[][] =>
    parts.length > 0 ? [[code(name), parts.join(", ")]] : [];

  const functionRows = resources
    .flatMap((resource) => resource.functions)
    .flatMap((planned) => {
      const parts = (["body", "result"] as const).filter((part) => {
        const shape = planned[part];
        const named = shape?.kind === "ref" ? schemas.types[shape.name] : shape;
        return named?.kind !== "object" && holdsUnknown(named);
      });
      return rowFor(planned.name, parts);
    });
  const typeRows = [...findTypeUsage(resources, schemas).keys()].toSorted().flatMap((name) => {
    const shape = schemas.types[name];
    const fields = shape?.kind === "object" ? shape.fields : {};
    const keys = Object.keys(fields).filter((key) => holdsUnknown(fields[key]));
    return rowFor(name, keys.map(plain));
  });
  return [...functionRows, ...typeRows];
}

/** Left unaligned, so that one long path does not rewrite every row of a diff. */
function table(head: string[], rows: string[][]): string {
  const lines = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return ["<!-- prettier-ignore -->", ...lines].join("\n");
}

function code(text: string): string {
  return `\`${text}\``;
}

function plain(text: string): string {
  return singleLine(text).replaceAll(
    /[\\`*|<>[\]&~!:@]|(?<![a-z\d])_/gi,
    (character) => `&#${character.charCodeAt(0)};`,
  );
}
