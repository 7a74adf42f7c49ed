import { CONSTANTS_FILE } from "./emit-constants.ts";
import { IDS_FILE } from "./emit-ids.ts";
import { interfaceName, tableName } from "./emit-resources.ts";
import { TYPES_DIRECTORY } from "./emit-types.ts";
import type { Modules } from "./module.ts";
import type { PlannedResource } from "./plan.ts";
import { docComment } from "./source-text.ts";

/** Emits the list of all endpoints. Compiling it proves that every major is in its path. */
export function emitEndpoints(modules: Modules, resources: readonly PlannedResource[]): void {
  const module = modules.file("endpoints.ts");
  const rows = resources.map(({ name }) => {
    const table = module.value(tableName(name));
    return `${name}: ${table} satisfies ${module.type("MajorsInPaths")}<typeof ${table}>,\n`;
  });
  module.add(
    modules.constant(module.declare("tables", "the SDK"), `{\n${rows.join("")}}`, {
      doc: docComment("The definitions of each resource's functions, by name."),
      type: `Record<string, ${module.type("Definitions")}>`,
    }),
  );
  module.add(
    modules.constant(
      module.declare("endpoints", "the SDK"),
      "Object.values(tables).flatMap((table) => Object.values(table))",
      {
        doc: docComment("Every function's facts, aliases included."),
        type: `readonly ${module.type("Endpoint")}[]`,
      },
    ),
  );
}

/** Emits the entry point. It comes last, because it exports what the other files hold. */
export function emitIndex(modules: Modules, resources: readonly PlannedResource[]): void {
  const files = modules.list().map(({ file }) => file);
  const module = modules.file("index.ts");
  const exportAll = (file: string, isTypeOnly: boolean) =>
    ({
      kind: modules.kinds.ExportDeclaration,
      isTypeOnly,
      moduleSpecifier: module.specifierOf(file),
    }) as const;

  module.add(
    ...files
      .filter((file) => file === CONSTANTS_FILE || file === IDS_FILE)
      .map((file) => exportAll(file, false)),
    ...files
      .filter((file) => file.startsWith(`${TYPES_DIRECTORY}/`))
      .map((file) => exportAll(file, true)),
    {
      kind: modules.kinds.ExportDeclaration,
      isTypeOnly: true,
      namedExports: resources.map(({ name }) => interfaceName(name)),
    },
  );
  module.add({
    kind: modules.kinds.Interface,
    leadingTrivia: docComment("One function for each route, as `resource.verb`."),
    name: module.declare("Client", "the SDK"),
    isExported: true,
    extends: [module.type("BaseClient")],
    properties: resources.map(({ name }) => ({
      name,
      isReadonly: true,
      type: module.type(interfaceName(name)),
    })),
  });
  const connection = `${module.value("connect")}(options, ${module.value("endpoints")})`;
  module.add({
    kind: modules.kinds.Function,
    leadingTrivia: docComment(
      "Creates a client. Every call that it makes waits in the rate limiter.",
    ),
    name: module.declare("createClient", "the SDK"),
    isExported: true,
    parameters: [{ name: "options", hasQuestionToken: true, type: module.type("ClientOptions") }],
    returnType: "Client",
    statements: `return ${module.value("withResources")}<Client>(${connection}, ${module.value("tables")});`,
  });
}
