import { parseArgs } from "node:util";
import { DEFAULT_LIMITS } from "../limiter/core/protocol/limits.ts";
import type { Model } from "../limiter/core/protocol/protocol.ts";
import { locate } from "../locate.ts";
import { routeKey, routes } from "../routes.ts";
import { ANONYMOUS } from "../routing/credentials.ts";
import { limitedRoute } from "../routing/limited-route.ts";
import { describeOrder, orderOf } from "./route-order.ts";
import { UsageError } from "./usage-error.ts";

export const usage = `Usage: routecord route METHOD URL [--json]

Says how a request is rate limited, and sends nothing. The URL's origin, /api and version may each
be left out. A token in it is shown as a fingerprint.

Example: routecord route PATCH /channels/123456789012345678`;

const MODELS: Record<Model, string> = {
  token_bucket: "refills one request at a time",
  fixed_window: "refills all at once",
  single: "one request for each period",
  global_only: "no limit of its own",
  unknown: "learnt from the answers",
};

const HIDDEN = {
  rename: "a change of name or topic has a limit of its own",
  message_age: "the message's age picks one of three buckets",
};

const NEXT_LINE = `\n${" ".repeat(10)}`;

export function run(args: string[]): number {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { json: { type: "boolean" } },
  });
  const [given = "", url = ""] = positionals;
  const method = given.toUpperCase();
  if (positionals.length !== 2 || url.trim() === "")
    throw new UsageError("needs a METHOD and a URL");
  if (!/^(GET|HEAD|POST|PUT|PATCH|DELETE)$/.test(method)) {
    throw new UsageError("METHOD must be GET, HEAD, POST, PUT, PATCH or DELETE");
  }
  const facts = factsOf(method, url.trim());
  console.log(values.json ? JSON.stringify(facts, null, 2) : describe(facts));
  return 0;
}

function factsOf(method: string, url: string) {
  const target = locate(method, url);
  const { key, route, wire } = target.compiled;
  const queueing = { limits: DEFAULT_LIMITS, maxWaitMs: Infinity };
  const { major, global } = limitedRoute(target, undefined, ANONYMOUS, queueing);
  const order = orderOf(target);
  const { model, family } = route;
  const relatives = routes.filter((other) => family && other.family === family && other !== route);
  return {
    route: key,
    indexed: target.indexed,
    key: routeKey(route.method, url),
    major: route.major,
    majorValue: route.major && major,
    model,
    family,
    sharesWith: relatives.map((other) => `${other.method} ${other.path}`),
    global,
    lane: order[0]?.resource,
    order,
    hidden: wire.hidden,
    auth: target.indexed ? route.auth : undefined,
  };
}

function describe(facts: ReturnType<typeof factsOf>): string {
  const { route, major, model, family, hidden } = facts;
  const rows: [string, string | undefined][] = [
    ["Route", facts.indexed ? route : `${route} (not in the index, and limited by its shape)`],
    ["Key", facts.key],
    ["Major", major ? `${major} = ${facts.majorValue}` : "none"],
    ["Model", `${model}: ${MODELS[model]}`],
    ["Family", [family ?? "none", ...facts.sharesWith].join(NEXT_LINE)],
    ["Global", facts.global ? "counts towards the global limit" : "exempt"],
    ["Order", describeOrder(facts.order).join(NEXT_LINE)],
    ["Hidden", hidden && HIDDEN[hidden]],
    ["Auth", facts.auth?.join(", ")],
  ];
  return rows.flatMap(([name, text]) => (text ? name.padEnd(8) + text : [])).join("\n");
}
