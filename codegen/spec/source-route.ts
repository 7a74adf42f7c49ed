import type { AuthKind, Method } from "../../src/routing/endpoint.ts";
import type { Shape } from "../../src/route-index/schemas.ts";

/** What a source says of one route. */
export interface SourceRoute {
  method: Method;
  path: string;
  name: string;
  source: "discord" | "userdoccers";
  auth: AuthKind[];
  /** Where it is described, for messages. */
  place: string;
  deprecated?: boolean | undefined;
  /** In path order. Without them, a parameter's name decides its type. */
  params?: (Shape | undefined)[];
  body?: Shape | undefined;
  /** The fields that only the multipart form of the body has. */
  uploads?: string[];
  query?: Shape | undefined;
  result?: Shape | undefined;
  /** The answer is not JSON. */
  raw?: "bytes" | "text";
  sometimesEmpty?: boolean;
}

export function routeLabel(route: { method: string; path: string }): string {
  return `${route.method} ${route.path}`;
}
