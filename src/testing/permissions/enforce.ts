import { entryFor, judge, type Finding } from "../../permissions/denial/judge.ts";
import { json, type Answer } from "../api/answer.ts";
import { FORWARD } from "../api/constants.ts";
import { fieldsOf, idsOf, textOf } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import type { Context } from "../store/context.ts";
import { botSees } from "./access.ts";
import { followCategory, withCategoryOverwrites } from "./categories.ts";
import { emptied, HIDING } from "./hiding.ts";
import { noteMade, readerOf } from "./read.ts";

type Run = (body: unknown) => Promise<Answer>;

/** topics/opcodes-and-status-codes has the codes. */
const MESSAGES: Record<number, string> = {
  50001: "Missing Access",
  50005: "Cannot edit a message authored by another user",
  160002: "Cannot reply without permission to read message history",
  160005: "Thread is locked",
};

/** The field that holds the id of what these routes create. */
const CREATES_UNSTORED: Record<string, string> = {
  "POST /guilds/{}/stickers": "id",
  "POST /guilds/{}/soundboard-sounds": "sound_id",
};

/** Refuses a call that the bot may not make. Otherwise runs it, and hides what it may not see. */
export async function withPermissions(context: Context, body: unknown, run: Run): Promise<Answer> {
  const { store, route, call } = context;
  if (!call.headers.authorization?.startsWith("Bot ")) return run(body);
  const findings = await findingsOf(context);
  const refusal =
    findings.find(({ noAccess }) => noAccess) ?? findings.find(({ rule }) => !rule.otherwise);
  if (refusal) {
    const code = refusal.noAccess ? 50001 : (refusal.rule.code ?? 50013);
    refuse(403, code, MESSAGES[code] ?? "Missing Permissions");
  }
  checkForward(context);
  if (findings[0]?.rule.otherwise === "empty") return rewritten(await run(body), emptied);
  if (findings.length > 0) return banAllBut(findings, context, run);

  const answer = await followCategory(context, () => run(withCategoryOverwrites(context) ?? body));
  const idField = CREATES_UNSTORED[route.key];
  if (idField) noteMade(store, textOf(fieldsOf(resultOf(answer))[idField]));
  const hide = HIDING[route.key];
  return hide ? rewritten(answer, (result) => hide(result, context)) : answer;
}

/** "Forwards" in resources/message: the bot must see the channel that the message comes from. */
function checkForward({ store, call, body }: Context): void {
  const { type, channel_id } = fieldsOf(body.message_reference);
  if (type === FORWARD && !botSees(store, textOf(channel_id), call.arrivedAtMs))
    refuse(403, 160014, "You cannot forward a message whose content you cannot read");
}

async function findingsOf({
  store,
  route,
  call,
  params,
  body,
  items,
}: Context): Promise<Finding[]> {
  const { rules = [] } = entryFor(route.method, route.path) ?? {};
  if (rules.length === 0) return [];
  const findings = await judge(rules, {
    botId: store.botId,
    nowMs: call.arrivedAtMs,
    params,
    bodies: Array.isArray(call.body) ? items : [body],
    hasFiles: call.files.length > 0,
    read: readerOf(store, call.arrivedAtMs),
  });
  // A guild that the bot has left is refused later, as it is without this option.
  return findings?.filter(({ certain, isOutside }) => certain && !isOutside) ?? [];
}

/** A bulk ban lists the members that outrank the bot as failed, and bans the rest. */
async function banAllBut(findings: Finding[], { body }: Context, run: Run): Promise<Answer> {
  const skipped = new Set(findings.flatMap(({ userIds = [] }) => userIds));
  const user_ids = idsOf(body.user_ids).filter((id) => !skipped.has(id));
  return rewritten(await run({ ...body, user_ids }), (result) => ({
    ...fieldsOf(result),
    failed_users: [...idsOf(fieldsOf(result).failed_users), ...skipped],
  }));
}

function resultOf({ status, headers, body }: Answer): unknown {
  const isJson = status < 300 && headers["content-type"] === "application/json";
  return isJson && typeof body === "string" ? JSON.parse(body) : undefined;
}

function rewritten(answer: Answer, change: (result: unknown) => unknown): Answer {
  const result = resultOf(answer);
  return result === undefined ? answer : json(change(result), answer.status);
}
