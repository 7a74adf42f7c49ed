import type { LaneUse, LimitedRoute } from "../limiter/core/protocol/protocol.ts";
import type { CompiledEndpoint } from "./compile.ts";
import type { LaneRule } from "./endpoint.ts";
import { fillPath, type ResolvedPath } from "./path.ts";

export type Lanes = Pick<LimitedRoute, "lane" | "moreLanes">;
type Fields = Record<string, unknown>;

export const NO_LANES: Lanes = {};

/** Whether a call's lanes or limit depend on its body. */
export function readsBody({ wire }: CompiledEndpoint): boolean {
  return (
    wire.hidden === "rename" || !!wire.order?.some((rule) => rule.each ?? rule.when ?? rule.unless)
  );
}

/** The lanes of a write. `values` are its path's, with no token among them. */
export function lanesOf(
  target: ResolvedPath,
  values: readonly string[],
  body: Fields,
  sublimit: string | undefined,
): Lanes {
  const { order, lane: suffix } = target.compiled.wire;
  if (suffix === false) return NO_LANES;
  if (!order) return { lane: ownLane(target, values, sublimit ?? suffix) };

  let lane: string | undefined;
  const moreLanes: LaneUse[] = [];
  for (const rule of order) {
    if (!applies(rule, body)) continue;
    const { shared = false, everyIdentity = false, holds } = rule;
    for (const each of valuesOfEach(rule, body)) {
      const name = laneName(rule, target, values, each);
      if (lane === undefined && !shared && !everyIdentity && !holds) lane = name;
      else moreLanes.push({ name, shared, everyIdentity, holds });
    }
  }
  return { lane, moreLanes: moreLanes.length > 0 ? moreLanes : undefined };
}

/** A resource's path, and after a space the part of it that the lane is for, if not the whole. */
export function laneName(
  { lane }: LaneRule,
  target: ResolvedPath,
  values: readonly string[],
  each: string,
): string {
  if (lane === "own") return ownLane(target, values, target.compiled.wire.lane || undefined);
  return lane.replace(/\{(\w+)\}/g, (_, at: string) => values[Number(at)] ?? each);
}

/** The path up to its second parameter: one message, one member or one webhook. */
function ownLane(
  { compiled, path }: ResolvedPath,
  values: readonly string[],
  suffix?: string,
): string {
  const isWhole = values.length < 2 && compiled.tokenAt < 0;
  const lane = isWhole ? path : fillPath(compiled, values, Math.min(values.length, 2));
  return suffix ? `${lane} ${suffix}` : lane;
}

export function hasAny(body: Fields, names: readonly string[]): boolean {
  return names.some((name) => body[name] !== undefined);
}

function applies({ when, unless }: LaneRule, body: Fields): boolean {
  return (!when || hasAny(body, when)) && !(unless && hasAny(body, unless));
}

function valuesOfEach({ each }: LaneRule, body: Fields): string[] {
  if (each === undefined) return [""];
  if (each === "fields") return Object.keys(body).filter((name) => body[name] !== undefined);
  const ids =
    each === "items" ? Object.values(body).map((item) => Object(item).id) : valueAt(body, each);
  if (ids == null) return [];
  return [ids].flat().flatMap((id) => (id == null ? [] : String(id as string)));
}

function valueAt(value: unknown, path: string): unknown {
  const dot = path.indexOf(".");
  if (dot < 0) return Object(value)[path];
  const outer = Object(value)[path.slice(0, dot)];
  return outer && valueAt(outer, path.slice(dot + 1));
}
