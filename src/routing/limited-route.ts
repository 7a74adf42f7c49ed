import { snowflakeTime } from "../helpers/snowflake.ts";
import type { LimitedRoute, Limits } from "../limiter/core/protocol/protocol.ts";
import { ANONYMOUS, type Credentials } from "./credentials.ts";
import { hasAny, lanesOf, NO_LANES, readsBody } from "./lanes.ts";
import { majorOf, maskTokens } from "./major.ts";
import type { ResolvedPath } from "./path.ts";

/** `interaction:` in base64. */
const INTERACTION_PREFIX = "aW50ZXJhY3Rpb246";
const RENAMES = ["name", "topic"];
const NO_FIELDS = {};
const NEW_MESSAGE_MS = 10_000;
const OLD_MESSAGE_MS = 14 * 24 * 3_600_000;

/** How one call wants to be queued. */
export interface Queueing {
  readonly limits: Limits;
  readonly maxWaitMs: number;
  readonly priority?: number | undefined;
  readonly ordered?: boolean | undefined;
  /** It is sent again after an attempt that may have been applied. Default: as its route allows. */
  readonly repeatable?: boolean | undefined;
}

export function isInteraction({ compiled, values }: ResolvedPath): boolean {
  if (compiled.tokenAt < 0) return false;
  const token = values[compiled.tokenAt] as string;
  return compiled.isInteraction || token.startsWith(INTERACTION_PREFIX);
}

/**
 * What the limiter is told of a call. `body` is plain data, and is only read where `readsBody` says
 * so. `caller` is ignored where the path holds a token.
 */
export function limitedRoute(
  target: ResolvedPath,
  body: unknown,
  caller: Credentials,
  { limits, maxWaitMs, priority, ordered, repeatable }: Queueing,
): LimitedRoute {
  const { compiled } = target;
  const { route, wire, tokenAt } = compiled;
  const interaction = isInteraction(target);
  const values = tokenAt < 0 ? target.values : maskTokens(compiled.kinds, target.values);
  let { identity, credential } = caller;
  if (tokenAt >= 0) {
    identity = interaction ? "interaction" : ANONYMOUS.identity;
    // A follow-up can 404 for a few seconds and then work, so it is never paused.
    credential = interaction ? undefined : `${values[0]}/${values[tokenAt]}`;
  }

  const fields: Record<string, unknown> = readsBody(compiled) ? Object(body) : NO_FIELDS;
  const sublimit = wire.hidden === "rename" && hasAny(fields, RENAMES) ? "rename" : undefined;
  let lanes = NO_LANES;
  if (route.method !== "GET" && ordered !== false) {
    // An interaction's answer and its follow-ups have only the token in common.
    lanes = interaction ? { lane: values[tokenAt] } : lanesOf(target, values, fields, sublimit);
  }

  const limited: { -readonly [Field in keyof LimitedRoute]: LimitedRoute[Field] } = {
    key:
      wire.hidden === "message_age"
        ? compiled.key + ageBand(values.at(-1) as string)
        : compiled.key,
    path: route.path,
    major: majorOf(compiled.majors, values),
    global: route.global && !interaction,
    family: route.family,
    model: route.model,
    identity,
    credential,
    repeatable: repeatable ?? (compiled.idempotent || !!wire.nonce),
    lane: lanes.lane,
    maxWaitMs,
    limits,
  };
  // Each field adds to the size of a queued call, so the others are set only where they apply.
  const resource = values.find((_, at) => at !== tokenAt && !compiled.majors.includes(at));
  if (resource !== undefined) limited.resource = resource;
  if (lanes.moreLanes) limited.moreLanes = lanes.moreLanes;
  if (sublimit) limited.sublimit = sublimit;
  if (wire.merge === "edit") limited.takesTurns = true;
  if (priority) limited.priority = priority;
  if (compiled.isCallback) limited.callback = true;
  if (tokenAt >= 0 && !interaction) limited.webhook = true;
  if (identity.startsWith("bearer:")) limited.bearer = true;
  return limited;
}

function ageBand(messageId: string): string {
  const ageMs = Date.now() - snowflakeTime(messageId);
  return ageMs < NEW_MESSAGE_MS ? " (new)" : ageMs < OLD_MESSAGE_MS ? "" : " (old)";
}
