import { createRequire } from "node:module";
import { unescape } from "node:querystring";
import { operationKey, type Operation, type Schemas } from "../../codegen/format/schemas.ts";
import type { Route } from "../runtime/endpoint.ts";

export interface KnownRoute extends Route {
  /** Method and path, with parameter names blanked. */
  readonly key: string;
  readonly operation: Operation;
  /** The placeholders of the path, in order. */
  readonly placeholders: readonly string[];
  /** What the SDK calls this route when it is used with an interaction's token. */
  readonly interactionName: string | undefined;
}

/** The calls that a function name or a route stands for. */
export interface Selection {
  route: KnownRoute;
  interactionsOnly: boolean;
}

export interface Match {
  route: KnownRoute;
  params: Record<string, string>;
}

interface Branch {
  literals: Map<string, Branch>;
  wildcard?: Branch;
  route?: KnownRoute;
}

const require = createRequire(import.meta.url);
const ROUTE = /^(GET|POST|PUT|PATCH|DELETE) (\/\S+)$/;
const MAJOR = /^\/(?:channels|guilds|webhooks)\/\{([^}]+)\}/;

/** Every route of the packaged index, and any that a test adds. */
export class Catalog {
  readonly schemas: Schemas = require("routecord/schemas.json");
  readonly #root: Branch = { literals: new Map() };
  readonly #selections = new Map<string, Selection>();
  readonly #routes: KnownRoute[] = [];

  constructor() {
    const index: Route[] = require("routecord/index.json");
    for (const route of index) this.#add(route);
  }

  /** A route that the index lacks is added, so that `discord.request` can be tested too. */
  select(target: string): Selection {
    const [, method, path] = ROUTE.exec(target) ?? [];
    const known = this.#selections.get(method && path ? operationKey({ method, path }) : target);
    if (known) return known;
    if (!path) {
      throw new TypeError(
        `"${target}" is neither a function, such as "messages.create", nor a route, such as "GET /gateway"`,
      );
    }
    return this.#add({
      method: method as Route["method"],
      path,
      major: MAJOR.exec(path)?.[1],
      global: true,
      model: "unknown",
      auth: ["bot", "oauth2", "none"],
    });
  }

  familyOf(route: KnownRoute): KnownRoute[] {
    return route.family ? this.#routes.filter(({ family }) => family === route.family) : [route];
  }

  match(method: string, path: string): Match | undefined {
    const values: string[] = [];
    const segments = (method + path).split("/").map((segment) => unescape(segment));
    const route = walk(this.#root, segments, 0, values);
    if (!route) return undefined;
    const params: Record<string, string> = {};
    route.placeholders.forEach((name, position) => (params[name] = values[position]!));
    return { route, params };
  }

  #add(entry: Route): Selection {
    const key = operationKey(entry);
    const operation = this.schemas.operations[key] ?? {
      name: `${entry.method} ${entry.path}`,
      params: [],
    };
    const aliases = operation.aliases ?? [];
    const route: KnownRoute = {
      ...entry,
      auth: operation.auth ?? entry.auth,
      key,
      operation,
      placeholders: entry.path.match(/(?<=\{)[^}]+/g) ?? [],
      interactionName: aliases.find(({ global }) => global === false)?.name,
    };
    this.#routes.push(route);

    let branch = this.#root;
    for (const segment of (entry.method + entry.path).split("/")) {
      if (segment.startsWith("{")) {
        branch = branch.wildcard ??= { literals: new Map() };
        continue;
      }
      if (!branch.literals.has(segment)) branch.literals.set(segment, { literals: new Map() });
      branch = branch.literals.get(segment)!;
    }
    branch.route = route;

    const selection = { route, interactionsOnly: false };
    this.#selections.set(key, selection).set(operation.name, selection);
    for (const { name, global } of aliases) {
      this.#selections.set(name, { route, interactionsOnly: global === false });
    }
    return selection;
  }
}

function walk(
  branch: Branch | undefined,
  segments: string[],
  depth: number,
  values: string[],
): KnownRoute | undefined {
  const segment = segments[depth];
  if (!branch || segment === undefined) return branch?.route;
  const literal = walk(branch.literals.get(segment), segments, depth + 1, values);
  if (literal || segment === "") return literal;
  values.push(segment);
  const route = walk(branch.wildcard, segments, depth + 1, values);
  if (!route) values.pop();
  return route;
}
