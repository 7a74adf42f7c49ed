import { createRequire } from "node:module";
import { unescape } from "node:querystring";
import {
  operationKey,
  type Alias,
  type Operation,
  type Schemas,
} from "../../route-index/schemas.ts";
import type { Route } from "../../routing/endpoint.ts";
import { matchPath } from "../../routing/match.ts";
import type { Call } from "./call.ts";
import { isFields } from "./fields.ts";

export interface KnownRoute extends Route {
  /** Method and path, with parameter names blanked. */
  readonly key: string;
  readonly operation: Operation;
  /** The path's placeholders in order, each with the number of its segment. */
  readonly placeholders: readonly { name: string; at: number }[];
}

/** The calls that a function name or a route stands for. */
export interface Selection {
  route: KnownRoute;
  alias?: Alias;
}

const require = createRequire(import.meta.url);
const ROUTE = /^(GET|POST|PUT|PATCH|DELETE) (\/\S+)$/;
const MAJOR = /^\/(?:channels|guilds|webhooks)\/\{([^}]+)\}/;

/** Every route of the packaged index, and any that a test adds. */
export class Catalog {
  readonly schemas: Schemas = require("routecord/schemas.json");
  readonly #selections = new Map<string, Selection>();
  #table: readonly Selection[];

  constructor() {
    const index: Route[] = require("routecord/index.json");
    this.#table = index.map((route) => this.#learn(route));
  }

  /** A route that the index lacks is added, so that `discord.request` can be tested too. */
  select(target: string): Selection {
    const [, method, path] = ROUTE.exec(target) ?? [];
    const known = this.#selections.get(method && path ? operationKey({ method, path }) : target);
    if (known) return known;
    if (!path) {
      const resource = `${String(target).split(".")[0]}.`;
      const similar = [...this.#selections.keys()].filter((name) => name.startsWith(resource));
      const hint = similar.length > 0 ? `. There are ${similar.sort().join(", ")}` : "";
      throw new TypeError(
        `"${target}" is neither a function, such as "messages.create", nor a route, such as "GET /gateway"${hint}`,
      );
    }
    const added = this.#learn({
      method: method as Route["method"],
      path,
      major: MAJOR.exec(path)?.[1],
      global: true,
      model: "unknown",
      auth: ["bot", "oauth2", "none"],
    });
    // A new array, because the matcher keeps the tree that it grew from the old one.
    this.#table = [...this.#table, added];
    return added;
  }

  get routes(): KnownRoute[] {
    return this.#table.map(({ route }) => route);
  }

  match(method: string, path: string): { route: KnownRoute; params: Call["params"] } | undefined {
    const route = matchPath(this.#table, method, path)?.route as KnownRoute | undefined;
    if (!route) return undefined;
    const segments = path.split("/");
    const params: Call["params"] = {};
    for (const { name, at } of route.placeholders) params[name] = unescape(segments[at]!);
    return { route, params };
  }

  #learn(entry: Route): Selection {
    const key = operationKey(entry);
    const operation = this.schemas.operations[key] ?? {
      name: `${entry.method} ${entry.path}`,
      params: [],
    };
    const placeholders = entry.path
      .split("/")
      .flatMap((segment, at) =>
        segment.startsWith("{") ? { name: segment.slice(1, -1), at } : [],
      );
    const route = { ...entry, auth: operation.auth ?? entry.auth, key, operation, placeholders };
    const selection = { route };
    this.#selections.set(key, selection).set(operation.name, selection);
    for (const alias of operation.aliases ?? []) this.#selections.set(alias.name, { route, alias });
    return selection;
  }
}

export function selects({ route, alias }: Selection, call: Call): boolean {
  return (
    route.path === call.template &&
    route.method === call.method &&
    (!alias || isMadeBy(alias, call) !== false)
  );
}

export function nameOf({ operation }: KnownRoute, call: Call): string {
  return (operation.aliases?.find((alias) => isMadeBy(alias, call)) ?? operation).name;
}

/** A second function shows by its token or its constant fields. Undefined where nothing shows. */
function isMadeBy({ global, wire }: Alias, { interaction, body }: Call): boolean | undefined {
  if (global === false) return interaction;
  if (!wire?.fields) return undefined;
  return isFields(body) && Object.entries(wire.fields).every(([name, text]) => body[name] === text);
}
