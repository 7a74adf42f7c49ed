import type { Endpoint, Method } from "./endpoint.ts";
import { compile } from "./compile.ts";
import { SNOWFLAKE } from "../helpers/snowflake.ts";
import { decodeText, encodeText } from "../helpers/url-text.ts";

interface Branch {
  readonly text: string;
  /** By `slotOf`. */
  readonly literals: (Branch | undefined)[];
  /** The next literal in the same slot. */
  readonly sibling: Branch | undefined;
  param: Branch | undefined;
  endpoint: Endpoint | undefined;
}

/** A root for each method. */
type Tree = Map<string, Branch>;

/** A request's endpoint and the values of its path parameters, decoded. */
export interface Match {
  readonly endpoint: Endpoint;
  readonly params: readonly string[];
}

const PREFIX = /^(?:https?:\/\/[^/?#]*)?(?:\/api(?=\/))?(?:\/v\d+(?=\/))?\/?/iy;
const USUAL_PREFIX = "/api/v10/";
/** The parameters that follow a path's first segment. */
const LEADING = new Map([
  ["channels", ["channel_id"]],
  ["guilds", ["guild_id"]],
  ["webhooks", ["webhook_id", "webhook_token"]],
  ["interactions", ["interaction_id", "interaction_token"]],
]);

const trees = new WeakMap<readonly Endpoint[], Tree>();

/** A URL's path with no origin, `/api`, version, query or final slash. */
export function barePath(url: string): string {
  return `/${url.slice(startOfPath(url), endOfPath(url))}`;
}

function startOfPath(url: string): number {
  // What nearly every client sends, and much quicker to find than the pattern.
  if (url.slice(0, USUAL_PREFIX.length) === USUAL_PREFIX) return USUAL_PREFIX.length;
  PREFIX.lastIndex = 0;
  PREFIX.test(url);
  return PREFIX.lastIndex;
}

function endOfPath(url: string): number {
  let end = url.indexOf("?");
  if (end < 0) end = url.length;
  return url[end - 1] === "/" ? end - 1 : end;
}

/** The endpoint whose template fits a URL. Literal segments win over parameters. */
export function matchUrl(
  endpoints: readonly Endpoint[],
  method: string,
  url: string,
): Endpoint | undefined {
  return matchPath(endpoints, method, url, startOfPath(url), endOfPath(url));
}

/** As `matchUrl`, for a bare path, or for the segments from `start` to `end`. */
export function matchPath(
  endpoints: readonly Endpoint[],
  method: string,
  url: string,
  start = 1,
  end = url.length,
): Endpoint | undefined {
  let tree = trees.get(endpoints);
  if (!tree) trees.set(endpoints, (tree = grow(endpoints)));
  const root = tree.get(method) ?? tree.get(method.toUpperCase());
  return root && walk(root, url, start, end);
}

/** Matches a bare path. One that the table lacks gets an endpoint made from its shape. */
export function matchOrInfer(endpoints: readonly Endpoint[], method: string, path: string): Match {
  const segments = path.split("/").map(decodeText);
  const endpoint = matchPath(endpoints, method, path);
  if (endpoint) {
    const template = endpoint.route.path.split("/");
    const params = segments.filter((_, at) => isParam(template[at] as string));
    // A word where an id belongs is a newer route beside the known one.
    const { kinds } = compile(endpoint);
    if (params.every((value, at) => kinds[at] !== "snowflake" || SNOWFLAKE.test(value))) {
      return { endpoint, params };
    }
  }
  return guess(method.toUpperCase() as Method, segments);
}

function guess(method: Method, segments: readonly string[]): Match {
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

function newBranch(text: string, sibling?: Branch): Branch {
  return { text, literals: [], sibling, param: undefined, endpoint: undefined };
}

function grow(endpoints: readonly Endpoint[]): Tree {
  const tree: Tree = new Map();
  for (const endpoint of endpoints) {
    const { method, path, aliasOf } = endpoint.route;
    if (aliasOf) continue;
    // Some clients send `@me` as `%40me`.
    for (const spelling of [path, path.replaceAll("@", "%40")]) {
      let branch = tree.get(method) ?? newBranch("");
      tree.set(method, branch);
      for (const segment of spelling.split("/").slice(1)) {
        if (isParam(segment)) branch = branch.param ??= newBranch("");
        else {
          const slot = slotOf(segment, 0, segment.length);
          let literal = branch.literals[slot];
          while (literal && literal.text !== segment) literal = literal.sibling;
          branch = literal ?? (branch.literals[slot] = newBranch(segment, branch.literals[slot]));
        }
      }
      branch.endpoint ??= endpoint;
    }
  }
  return tree;
}

/** A hash cheap enough to take without cutting the segment out of its URL. */
function slotOf(url: string, start: number, end: number): number {
  return (url.charCodeAt(start) + 7 * (end - start)) & 63;
}

function walk(root: Branch, url: string, from: number, pathEnd: number): Endpoint | undefined {
  let branch: Branch | undefined = root;
  for (let start = from, end = from; branch && start <= pathEnd; start = end + 1) {
    end = url.indexOf("/", start);
    if (end < 0 || end > pathEnd) end = pathEnd;
    const param: Branch | undefined = end > start ? branch.param : undefined;
    let literal: Branch | undefined = branch.literals[slotOf(url, start, end)];
    while (literal && literal.text !== url.slice(start, end)) literal = literal.sibling;
    // Only where both fit can the walk have to turn back.
    const found = literal && param && walk(literal, url, end + 1, pathEnd);
    if (found) return found;
    branch = param ?? literal;
  }
  return branch?.endpoint;
}
