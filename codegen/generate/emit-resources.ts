import type { Schemas, Shape } from "../../src/route-index/schemas.ts";
import { camelCase, capitalize, kebabCase } from "../../src/route-index/words.ts";
import { typesModule } from "./emit-types.ts";
import { endpointOf } from "./facts.ts";
import { functionDoc } from "./function-doc.ts";
import type { Module, Modules } from "./module.ts";
import type { PlannedFunction, PlannedResource } from "./plan.ts";
import { docComment, literal, propertyName } from "./source-text.ts";
import { typeText } from "./type-text.ts";
import { takesWiderBody } from "./wider-bodies.ts";

/** Names that a parameter cannot take: the language's, and those of the code around it. */
const TAKEN_NAMES = `arguments await break case catch class const continue debugger default delete
  do else enum eval export extends false finally for function if implements import in instanceof
  interface let new null package private protected public return static super switch this throw true
  try typeof undefined var void while with yield body options`.split(/\s+/);

const TABLE_DOC = "Each route's facts and function. A client binds `this` to its own `Sender`.";

export function tableName(resource: string): string {
  return `${resource}Table`;
}

export function interfaceName(resource: string): string {
  return `${capitalize(resource)}Resource`;
}

/** Emits a file for each resource. Constants for the facts would add 4 kB to a gzipped bundle. */
export function emitResources(
  modules: Modules,
  resources: readonly PlannedResource[],
  schemas: Schemas,
): void {
  for (const { name, functions } of resources) {
    const module = modules.file(`resources/${kebabCase(name)}.ts`);
    const owner = `the resource ${name}`;
    const table = module.declare(tableName(name), owner);
    const definitions = functions.map((planned) =>
      definitionOf(planned, { schemas, module, optionsType: emitOptions(modules, planned) }),
    );
    module.add({
      kind: modules.kinds.Interface,
      name: module.declare(interfaceName(name), owner),
      isExported: true,
      extends: [`${module.type("Resource")}<typeof ${table}>`],
    });
    const members = `{\n${definitions.join("\n")}}`;
    module.add(
      modules.constant(table, `${members} as const satisfies ${module.type("Definitions")}`, {
        doc: docComment(TABLE_DOC),
      }),
    );
  }
}

/** Names the type of a function's last argument, declaring it where the route has a query. */
function emitOptions(modules: Modules, planned: PlannedFunction): string {
  if (planned.query?.kind !== "ref") return "CallOptions";
  const module = typesModule(modules, planned.resource);
  const name = `${capitalize(planned.resource)}${capitalize(planned.verb)}Options`;
  module.add({
    kind: modules.kinds.Interface,
    name: module.declare(name, `the options of ${planned.name}`),
    isExported: true,
    extends: [module.type(planned.query.name), module.type("CallOptions")],
  });
  return name;
}

interface Scope {
  readonly schemas: Schemas;
  readonly module: Module;
  readonly optionsType: string;
}

function definitionOf(planned: PlannedFunction, scope: Scope): string {
  const facts = Object.entries(endpointOf(planned, scope.schemas));
  const members = [
    ...facts.map(([name, value]) => `${name}: ${literal(value)}`),
    functionText(planned, scope),
    ...(planned.wire?.paging ? [pagerText(planned, scope)] : []),
  ];
  return `${functionDoc(planned)}${planned.verb}: {\n${members.join(",\n")},\n},\n`;
}

function functionText(planned: PlannedFunction, scope: Scope): string {
  const { result, resultOptional } = planned;
  const answer = result ? receivedText(result, scope) : "void";
  const either =
    result && resultOptional && answer !== "unknown" ? `${answer} | undefined` : answer;
  const open = `${typeParameterOf(planned, scope)}(`;
  const general = `${parametersOf(planned, scope)}): Promise<${either}>`;
  const body = planned.body ? "body" : "undefined";
  const block = `{ return this.send([${argumentNames(planned).join(", ")}], ${body}, options); }`;
  if (typeof resultOptional !== "object") return `call${open}${general} ${block}`;

  const flag = propertyName(resultOptional.unless);
  const asked = parametersOf(planned, scope, { narrow: `{ ${flag}: true }`, required: true });
  const unasked = parametersOf(planned, scope, { narrow: `{ ${flag}?: false | undefined }` });
  const overloads = emitOverloads(planned, scope, [
    `${open}${asked}): Promise<${answer}>`,
    `${open}${unasked}): Promise<undefined>`,
    `${open}${general}`,
  ]);
  const sender = scope.module.type("Sender");
  return `call: function ${open}this: ${sender}, ${general} ${block} as ${overloads}`;
}

/** An editor shows the comment of the overload that a call uses, so each needs its own. */
function emitOverloads(planned: PlannedFunction, { module }: Scope, signatures: string[]): string {
  const name = `${capitalize(planned.resource)}${capitalize(planned.verb)}Overloads`;
  const members = signatures.map((signature) => `${functionDoc(planned)}${signature};\n`);
  module.declare(name, `the overloads of ${planned.name}`);
  module.add(`export interface ${name} {\n${members.join("")}}`);
  return name;
}

function pagerText(planned: PlannedFunction, scope: Scope): string {
  const doc = docComment("Yields every item, a page at a time as needed. `limit` caps the total.");
  const item = receivedText(planned.item ?? { kind: "unknown" }, scope);
  const parameters = parametersOf(planned, scope, { withoutBody: true });
  return `${doc}all(${parameters}): AsyncGenerator<${item}> {
    return this.pages([${argumentNames(planned).join(", ")}], options);
  }`;
}

function parametersOf(
  planned: PlannedFunction,
  scope: Scope,
  variant: { narrow?: string; required?: true; withoutBody?: true } = {},
): string {
  const { schemas, module, optionsType } = scope;
  const sentText = (shape: Shape): string =>
    typeText(shape, { schemas, module, sent: true, received: false });
  const names = argumentNames(planned);
  const list = planned.params.map(({ shape }, index) => `${names[index]}: ${sentText(shape)}`);

  const needsOptions = variant.required ?? hasRequiredQuery(planned, schemas);
  if (planned.body && !variant.withoutBody) {
    const type = bodyText(planned, sentText(planned.body), scope);
    if (!planned.bodyOptional) list.push(`body: ${type}`);
    else list.push(needsOptions ? `body: ${type} | undefined` : `body?: ${type}`);
  }
  const options = module.type(optionsType) + (variant.narrow ? ` & ${variant.narrow}` : "");
  return [...list, `options${needsOptions ? "" : "?"}: ${options}`].join(", ");
}

function typeParameterOf(planned: PlannedFunction, { schemas }: Scope): string {
  if (hasUnknownBody(planned)) return "<T>";
  return takesWiderBody(planned, schemas) ? "<const T>" : "";
}

function bodyText(planned: PlannedFunction, json: string, { schemas, module }: Scope): string {
  if (hasUnknownBody(planned)) return `${module.type("NotOptions")}<T>`;
  return takesWiderBody(planned, schemas)
    ? `${module.type("WithBuildersOrWider")}<${json}, T>`
    : `${module.type("WithBuilders")}<${json}>`;
}

function receivedText(shape: Shape, { schemas, module }: Scope): string {
  return typeText(shape, { schemas, module, sent: false, received: true });
}

function hasUnknownBody({ body }: PlannedFunction): boolean {
  return body?.kind === "unknown";
}

function hasRequiredQuery({ query }: PlannedFunction, { types }: Schemas): boolean {
  const shape = query?.kind === "ref" ? types[query.name] : undefined;
  return shape?.kind === "object" && Object.values(shape.fields).some((field) => !field.optional);
}

function argumentNames({ params }: PlannedFunction): string[] {
  const names: string[] = [];
  for (const param of params) {
    let name = camelCase(param.name);
    while (TAKEN_NAMES.includes(name) || names.includes(name)) name += "Value";
    names.push(name);
  }
  return names;
}
