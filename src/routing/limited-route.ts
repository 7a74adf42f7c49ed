import { fingerprint } from "../limiter/fingerprint.ts";
import type { LimitedRoute, Limits } from "../limiter/core/protocol.ts";
import { ANONYMOUS, type Credentials } from "./credentials.ts";
import { snowflakeTime } from "../helpers/snowflake.ts";
import { fillPath, type ResolvedPath } from "./path.ts";

/** `interaction:` in base64. */
const INTERACTION_PREFIX = "aW50ZXJhY3Rpb246";
const NEW_MESSAGE_MS = 10_000;
const OLD_MESSAGE_MS = 14 * 24 * 3_600_000;

/** How one call wants to be queued. */
export interface Queueing {
  readonly limits: Limits;
  readonly maxWaitMs: number;
  readonly priority?: number | undefined;
  readonly ordered?: boolean | undefined;
}

export function isInteraction({ compiled, values }: ResolvedPath): boolean {
  if (compiled.tokenAt < 0) return false;
  const token = values[compiled.tokenAt] as string;
  return compiled.isCallback || !!compiled.route.aliasOf || token.startsWith(INTERACTION_PREFIX);
}

/**
 * What the limiter is told of a call. `body` is only read where `wire.hidden` is `rename`, and
 * `caller` is ignored where the path holds a token.
 */
export function limitedRoute(
  target: ResolvedPath,
  body: unknown,
  caller: Credentials,
  { limits, maxWaitMs, priority, ordered }: Queueing,
): LimitedRoute {
  const { compiled } = target;
  const { route, wire, tokenAt } = compiled;
  const interaction = isInteraction(target);
  let { values } = target;
  let { identity, credential } = caller;
  let major = values[compiled.majorAt] ?? "";
  if (tokenAt >= 0) {
    const print = fingerprint(values[tokenAt] as string);
    values = values.with(tokenAt, print);
    if (route.major?.includes("+")) major += `/${print}`;
    identity = interaction ? "interaction" : ANONYMOUS.identity;
    // A follow-up can 404 for a few seconds and then work, so it is never paused.
    credential = interaction ? undefined : `${values[0]}/${print}`;
  }

  const { name, topic } = wire.hidden === "rename" ? Object(body) : NO_FIELDS;
  const sublimit = name === undefined && topic === undefined ? undefined : "rename";
  let lane: string | undefined;
  if (route.method !== "GET" && ordered !== false && wire.lane !== false) {
    // An interaction's answer and its follow-ups have only the token in common.
    if (interaction) lane = values[tokenAt];
    else if (values.length < 2 && tokenAt < 0) lane = target.path;
    else lane = fillPath(compiled, values, Math.min(values.length, 2));
    const laneName = sublimit ?? wire.lane;
    if (laneName) lane += ` ${laneName}`;
  }

  return {
    key:
      wire.hidden === "message_age"
        ? compiled.key + ageBand(values.at(-1) as string)
        : compiled.key,
    major,
    global: route.global && !interaction,
    family: route.family,
    model: route.model,
    identity,
    credential,
    webhook: tokenAt >= 0 && !interaction,
    lane,
    sublimit,
    priority,
    maxWaitMs,
    limits,
  };
}

const NO_FIELDS = {};

function ageBand(messageId: string): string {
  const ageMs = Date.now() - snowflakeTime(messageId);
  return ageMs < NEW_MESSAGE_MS ? " (new)" : ageMs < OLD_MESSAGE_MS ? "" : " (old)";
}
