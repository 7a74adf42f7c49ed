import type { Shape } from "../../../src/route-index/schemas.ts";
import type { AuthKind, Method, RequestSpec } from "../../../src/routing/endpoint.ts";

/** What a source says of one route. */
export interface SourceRoute {
  method: Method;
  path: string;
  name: string;
  source: "discord" | "userdoccers";
  /** Empty where the source does not say, which means the bot's token. */
  auth: AuthKind[];
  /** Where it is described, for messages. */
  place: string;
  /** The operation's `summary` and `x-routecord-function`, which only `generate --spec` takes. */
  stated?: { summary: string | undefined; function: string | undefined };
  deprecated?: boolean | undefined;
  /** In path order. Without them, a parameter's name decides its type. */
  params?: (Shape | undefined)[];
  body?: Shape | undefined;
  /** The fields that only the multipart form of the body has. */
  uploads?: string[];
  query?: Shape | undefined;
  result?: Shape | undefined;
  /** What the source itself says of how a call travels, such as that its answer is not JSON. */
  wire?: RequestSpec | undefined;
  sometimesEmpty?: boolean;
}

export function routeLabel(route: { method: string; path: string }): string {
  return `${route.method} ${route.path}`;
}
