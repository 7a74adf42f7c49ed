import type { Endpoint, Method } from "./endpoint.ts";
import { planOf } from "./plan.ts";
import { decodeText, encodeText, SNOWFLAKE } from "./target.ts";

interface Branch {
  readonly literals: Map<string, Branch>;
  param: Branch | undefined;
  endpoint: Endpoint | undefined;
}

/** A request's endpoint and the values of its path parameters, decoded. */
export interface Resolved {
  readonly endpoint: Endpoint;
  readonly params: readonly string[];
}

const PREFIX = /^(?:https?:\/\/[^/?#]*)?(?:\/api(?=\/))?(?:\/v\d+(?=\/))?/i;
/** The parameters that follow a path's first segment. */
const LEADING = new Map([
  ["channels", ["channel_id"]],
  ["guilds", ["guild_id"]],
  ["webhooks", ["webhook_id", "webhook_token"]],
  ["interactions", ["interaction_id", "interaction_token"]],
]);

/** A tree for each table. Its first level is the method. */
const trees = new WeakMap<readonly Endpoint[], Branch>();

/** A URL's path with no origin, `/api`, version, query or final slash. */
export function barePath(url: string): string {
  const path = url.replace(PREFIX, "");
  let end = path.indexOf("?");
  if (end < 0) end = path.indexOf("#");
  if (end < 0) end = path.length;
  if (path[end - 1] === "/") end--;
  return path[0] === "/" ? path.slice(0, end) : `/${path.slice(0, end)}`;
}

/** The endpoint whose template fits a bare path. Literal segments win over parameters. */
export function matchPath(
  endpoints: readonly Endpoint[],
  method: string,
  path: string,
): Endpoint | undefined {
  let tree = trees.get(endpoints);
  if (!tree) trees.set(endpoints, (tree = grow(endpoints)));
  const root = tree.literals.get(method) ?? tree.literals.get(method.toUpperCase());
  return root && walk(root, path, 1);
}

/** As `matchPath`, but a path that the table lacks gets an endpoint made from its shape. */
export function resolvePath(
  endpoints: readonly Endpoint[],
  method: string,
  path: string,
): Resolved {
  const segments = path.split("/").map(decodeText);
  const endpoint = matchPath(endpoints, method, path);
  if (endpoint) {
    const template = endpoint.route.path.split("/");
    const params = segments.filter((_, at) => isParam(template[at] as string));
    // A word where an id belongs is a newer route beside the known one.
    const { kinds } = planOf(endpoint);
    if (params.every((value, at) => kinds[at] !== "snowflake" || SNOWFLAKE.test(value))) {
      return { endpoint, params };
    }
  }
  return guess(method.toUpperCase() as Method, segments);
}

function guess(method: Method, segments: readonly string[]): Resolved {
  const [, resource = "", first = ""] = segments;
  const isKeyed = SNOWFLAKE.test(first);
  const leading = LEADING.get(resource)?.slice(0, segments.length - 2) ?? [];
  const params: string[] = [];
  const template = segments.map((segment, at) => {
    // A token is masked even after a malformed id.
    const name = ((isKeyed || at > 2) && leading[at - 2]) || maskOf(segment, segments[at - 1]);
    if (!name) return encodeText(segment).replaceAll("%40", "@");
    params.push(segment);
    return `{${name}}`;
  });
  const major = isKeyed && resource !== "interactions" ? leading.join("+") : "";
  const route = {
    method,
    path: template.join("/"),
    major: major || undefined,
    global: true,
    model: "unknown",
    auth: ["bot", "none"],
  } as const;
  return { endpoint: { route, wire: { result: "bytes" } }, params };
}

function maskOf(segment: string, previous: string | undefined): string | undefined {
  if (/^\d{15,}$/.test(segment)) return "id";
  if (previous === "reactions") return "emoji";
  // No literal is this long, and a secret may be.
  return segment.length > 40 ? "value" : undefined;
}

function isParam(segment: string): boolean {
  return segment.startsWith("{") && segment.endsWith("}");
}

function newBranch(): Branch {
  return { literals: new Map(), param: undefined, endpoint: undefined };
}

function grow(endpoints: readonly Endpoint[]): Branch {
  const tree = newBranch();
  for (const endpoint of endpoints) {
    const { method, path, aliasOf } = endpoint.route;
    if (aliasOf) continue;
    let branch = tree;
    for (const segment of (method + path).split("/")) {
      if (isParam(segment)) branch = branch.param ??= newBranch();
      else {
        const next = branch.literals.get(segment) ?? newBranch();
        // Some clients send `@me` as `%40me`.
        branch.literals.set(segment, next).set(encodeText(segment), next);
        branch = next;
      }
    }
    branch.endpoint ??= endpoint;
  }
  return tree;
}

function walk(branch: Branch, path: string, start: number): Endpoint | undefined {
  if (start > path.length) return branch.endpoint;
  let end = path.indexOf("/", start);
  if (end < 0) end = path.length;
  const literal =
    branch.literals.size > 0 ? branch.literals.get(path.slice(start, end)) : undefined;
  return (
    (literal && walk(literal, path, end + 1)) ??
    (branch.param && end > start ? walk(branch.param, path, end + 1) : undefined)
  );
}
