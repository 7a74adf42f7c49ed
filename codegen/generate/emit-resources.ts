import type { Schemas, Shape } from "../../src/route-index/schemas.ts";
import { resultFlagsOf } from "../../src/route-index/shapes.ts";
import { camelCase, capitalize, kebabCase } from "../../src/route-index/words.ts";
import { typesModule } from "./emit-types.ts";
import { endpointOf } from "./facts.ts";
import { functionDoc } from "./function-doc.ts";
import type { Module, Modules } from "./module.ts";
import type { PlannedFunction, PlannedResource } from "./plan.ts";
import { docComment, literal } from "./source-text.ts";
import { typeText } from "./type-text.ts";
import { hasUnionOfObjects } from "./type-usage.ts";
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

/** One signature: with overloads, the compiler's error would be about the wrong one, or all. */
function functionText(planned: PlannedFunction, scope: Scope): string {
  const body = planned.body && bodyOf(planned, planned.body, scope);
  const head = headOf(planned, body, scope);
  const args = `[${argumentNames(planned).join(", ")}], ${body ? "body" : "undefined"}, options`;
  return `call${head}: Promise<${resultText(planned, scope)}> { return this.send(${args}); }`;
}

function pagerText(planned: PlannedFunction, scope: Scope): string {
  const doc = docComment("Yields every item, a page at a time as needed. `limit` caps the total.");
  const item = havingText(planned, planned.item ?? { kind: "unknown" }, scope);
  return `${doc}all${headOf(planned, undefined, scope)}: AsyncGenerator<${item}> {
    return this.pages([${argumentNames(planned).join(", ")}], options);
  }`;
}

interface Body {
  readonly type: string;
  readonly typeParameter?: string;
}

/** The type parameters and the parameters. */
function headOf(planned: PlannedFunction, body: Body | undefined, scope: Scope): string {
  const { schemas, module, optionsType } = scope;
  const names = argumentNames(planned);
  const list = planned.params.map(({ shape }, at) => `${names[at]}: ${sentText(shape, scope)}`);

  const needsOptions = hasRequiredQuery(planned, schemas);
  if (body && !planned.bodyOptional) list.push(`body: ${body.type}`);
  else if (body) list.push(needsOptions ? `body: ${body.type} | undefined` : `body?: ${body.type}`);

  const isNoted = resultFlagsOf(planned).length > 0;
  const own = module.type(optionsType);
  const options = isNoted ? `${module.type("Noted")}<${own}, O>` : own;
  list.push(`options${needsOptions ? "" : "?"}: ${options}`);

  const generics = [body?.typeParameter, isNoted && "const O = undefined"].filter(Boolean);
  return `${generics.length > 0 ? `<${generics.join(", ")}>` : ""}(${list.join(", ")})`;
}

function bodyOf(planned: PlannedFunction, body: Shape, scope: Scope): Body {
  const { schemas, module } = scope;
  if (body.kind === "unknown") {
    return { type: `${module.type("NotOptions")}<T>`, typeParameter: "T" };
  }
  const json = sentText(body, scope);
  if (takesWiderBody(planned, schemas)) {
    return { type: `${module.type("WithBuildersOrWider")}<${json}, T>`, typeParameter: "const T" };
  }
  return hasUnionOfObjects(body, schemas)
    ? { type: `${module.type("Checked")}<${json}, T>`, typeParameter: "const T" }
    : { type: `${module.type("WithBuilders")}<${json}>` };
}

function resultText(planned: PlannedFunction, scope: Scope): string {
  const { result, resultOptional } = planned;
  if (!result) return "void";
  const answer = havingText(planned, result, scope);
  if (typeof resultOptional === "object") {
    return ifAskedText(resultOptional.unless, answer, "undefined", scope);
  }
  return resultOptional && answer !== "unknown" ? `${answer} | undefined` : answer;
}

function havingText({ resultHas }: PlannedFunction, shape: Shape, scope: Scope): string {
  const plain = receivedText(shape, scope);
  if (!resultHas) return plain;
  const fields = resultHas.fields.map(literal).join(" | ");
  const having = `${scope.module.type("Having")}<${plain}, ${fields}>`;
  return resultHas.when ? ifAskedText(resultHas.when, having, plain, scope) : having;
}

function ifAskedText(flag: string, yes: string, no: string, { module }: Scope): string {
  return `${module.type("IfAsked")}<O, ${literal(flag)}, ${yes}, ${no}>`;
}

function sentText(shape: Shape, { schemas, module }: Scope): string {
  return typeText(shape, { schemas, module, sent: true, received: false });
}

function receivedText(shape: Shape, { schemas, module }: Scope): string {
  return typeText(shape, { schemas, module, sent: false, received: true });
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
