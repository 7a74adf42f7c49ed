import { SNOWFLAKE } from "../helpers/snowflake.ts";
import { decodeText, encodeText } from "../helpers/url-text.ts";
import type { Endpoint, Method, Route } from "./endpoint.ts";
import { inferEndpoint } from "./infer.ts";

interface Routed {
  readonly route: Route;
}

interface Branch {
  readonly literals: Map<string, Branch>;
  param: Branch | undefined;
  leaf: Leaf | undefined;
}

interface Leaf {
  readonly entry: Routed;
  /** Which segments of its path are parameters. */
  readonly paramsAt: readonly number[];
}

/** A request's endpoint and the values of its path parameters, decoded. */
export interface Match {
  readonly endpoint: Endpoint;
  readonly params: readonly string[];
}

const PREFIX = /^(?:https?:\/\/[^/?#]*)?(?:\/api(?=\/))?(?:\/v\d+(?=\/))?\/?/i;
/** The parameters that follow a path's first segment. */
const LEADING = new Map([
  ["channels", ["channel_id"]],
  ["guilds", ["guild_id"]],
  ["webhooks", ["webhook_id", "webhook_token"]],
  ["interactions", ["interaction_id", "interaction_token"]],
]);

const trees = new WeakMap<readonly Routed[], Branch>();

/** A URL's path with no origin, `/api`, version, query or final slash. */
export function barePath(url: string): string {
  const queryAt = url.indexOf("?");
  const path = (queryAt < 0 ? url : url.slice(0, queryAt)).replace(PREFIX, "");
  return `/${path.endsWith("/") ? path.slice(0, -1) : path}`;
}

/** The entry whose template fits a URL. Literal segments win over parameters. */
export function matchUrl<Entry extends Routed>(
  entries: readonly Entry[],
  method: string,
  url: string,
): Entry | undefined {
  return matchPath(entries, method, barePath(url));
}

/** As `matchUrl`, for a bare path. */
export function matchPath<Entry extends Routed>(
  entries: readonly Entry[],
  method: string,
  path: string,
): Entry | undefined {
  return leafOf(entries, method, path.split("/"))?.entry as Entry | undefined;
}

function leafOf(entries: readonly Routed[], method: string, segments: string[]): Leaf | undefined {
  const tree = trees.getOrInsertComputed(entries, buildTree);
  const root = tree.literals.get(method.toUpperCase());
  return root && walk(root, segments, 1);
}

/** The segments of a path that stand where a template has its parameters. */
export function paramsIn(template: string, segments: readonly string[]): string[] {
  const parts = template.split("/");
  return segments.filter((_, at) => parts[at]?.startsWith("{"));
}

/** Matches a bare path. One that the table lacks gets an endpoint made from its shape. */
export function matchOrInfer(endpoints: readonly Endpoint[], method: string, path: string): Match {
  const segments = path.split("/");
  const leaf = leafOf(endpoints, method, segments);
  if (leaf) {
    const endpoint = leaf.entry as Endpoint;
    const params = leaf.paramsAt.map((at) => decodeText(segments[at]!));
    // A word where an id belongs is a newer route beside the known one.
    if (params.every((value, at) => endpoint.kinds[at] !== "snowflake" || SNOWFLAKE.test(value))) {
      return { endpoint, params };
    }
  }
  return inferMatch(method.toUpperCase() as Method, segments.map(decodeText));
}

function inferMatch(method: Method, segments: readonly string[]): Match {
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
  return { endpoint: inferEndpoint(route, { result: "bytes" }, { value: "secret" }), params };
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
  return { literals: new Map(), param: undefined, leaf: undefined };
}

/** The tree's first level is the method, and each later one a segment. */
function buildTree(entries: readonly Routed[]): Branch {
  const tree = newBranch();
  for (const entry of entries) {
    const { method, path, aliasOf } = entry.route;
    if (aliasOf) continue;
    const paramsAt = path.split("/").flatMap((segment, at) => (isParam(segment) ? at : []));
    // Some clients send `@me` as `%40me`.
    for (const spelling of [path, path.replaceAll("@", "%40")]) {
      let branch = tree;
      for (const segment of (method + spelling).split("/")) {
        if (isParam(segment)) branch = branch.param ??= newBranch();
        else branch = branch.literals.getOrInsertComputed(segment, newBranch);
      }
      branch.leaf ??= { entry, paramsAt };
    }
  }
  return tree;
}

function walk(branch: Branch, segments: readonly string[], at: number): Leaf | undefined {
  const segment = segments[at];
  if (segment === undefined) return branch.leaf;
  const literal = branch.literals.get(segment);
  const found = literal && walk(literal, segments, at + 1);
  return found ?? (segment && branch.param ? walk(branch.param, segments, at + 1) : undefined);
}
