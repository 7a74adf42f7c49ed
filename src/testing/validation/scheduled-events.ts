// resources/guild-scheduled-event
import { CHANNEL, EVENT, EVENT_STATUS } from "../api/constants.ts";
import { fieldsOf, idsOf, objectsOf, present, textOf, type Fields } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import type { Context } from "../store/context.ts";
import { idsIn } from "../store/resources.ts";
import { required, type Checks, type Path, type Problem } from "./problems.ts";

const { scheduled, active, completed, canceled } = EVENT_STATUS;
const NEXT_STATUSES: Record<number, unknown[]> = {
  [scheduled]: [scheduled, active, canceled],
  [active]: [active, completed],
};

const FREQUENCY = { yearly: 0, monthly: 1, weekly: 2, daily: 3 };
/** The days on which a daily event may recur, in order, with Monday as 0. */
const DAILY_SETS = ["01234", "12345", "01236", "45", "56", "06"];

function invalid(path: Path, code: string, message: string): Problem {
  return { path, code: `GUILD_SCHEDULED_EVENT_${code}`, message };
}

/** `event` is as the call would leave it. */
function* checkEvent({ store, call, body }: Context, event: Fields): Iterable<Problem> {
  const startMs = Date.parse(textOf(event.scheduled_start_time));
  if (body.scheduled_start_time && startMs < call.arrivedAtMs)
    yield invalid(["scheduled_start_time"], "SCHEDULE_PAST", "Cannot schedule event in the past.");
  if (Date.parse(textOf(event.scheduled_end_time)) <= startMs)
    yield invalid(["scheduled_end_time"], "END_BEFORE_START", "An event must end after it starts.");
  if (body.recurrence_rule && !canRecur(fieldsOf(body.recurrence_rule)))
    yield invalid(["recurrence_rule"], "INVALID_RECURRENCE_RULE", "Unsupported recurrence rule.");

  const channelId = textOf(event.channel_id);
  if (event.entity_type === EVENT.external) {
    if (channelId)
      yield invalid(["channel_id"], "INVALID_CHANNEL", "An external event has no channel.");
    if (!event.scheduled_end_time) yield required(["scheduled_end_time"]);
    if (!fieldsOf(event.entity_metadata).location) yield required(["entity_metadata", "location"]);
  } else if (channelId) {
    store.refuseIfLacking("channel", [channelId]);
    const channel = store.find("channel", [channelId]);
    const type = event.entity_type === EVENT.stage ? CHANNEL.stage : CHANNEL.voice;
    if (channel?.madeUp === false && channel.value.type !== type)
      yield invalid(
        ["channel_id"],
        "INVALID_CHANNEL",
        "The channel's type does not suit the event.",
      );
  } else if (event.entity_type) {
    yield required(["channel_id"]);
  }
}

function canRecur(rule: Fields): boolean {
  const { frequency, interval = 1, ...rest } = present(rule);
  const days = idsOf(rest.by_weekday).sort().join("");
  const used = Object.keys(rest)
    .filter((name) => name !== "start")
    .sort()
    .join();
  if (interval !== 1 && !(interval === 2 && frequency === FREQUENCY.weekly)) return false;
  switch (used) {
    case "":
      return true;
    case "by_weekday":
      if (frequency === FREQUENCY.daily) return DAILY_SETS.includes(days);
      return frequency === FREQUENCY.weekly && days.length === 1;
    case "by_n_weekday":
      return frequency === FREQUENCY.monthly && objectsOf(rest.by_n_weekday).length === 1;
    case "by_month,by_month_day":
      return (
        frequency === FREQUENCY.yearly &&
        [rest.by_month, rest.by_month_day].every((list) => idsOf(list).length === 1)
      );
    default:
      return false;
  }
}

function* checkUpdate(context: Context): Iterable<Problem> {
  const { store, params, body } = context;
  const row = store.find("scheduledEvent", idsIn(params, "scheduledEvent", store));
  // Of an event that was made up, only what was sent is known.
  if (row?.madeUp !== false) return yield* checkEvent(context, { ...body, entity_type: undefined });
  const old = row.value;
  const next =
    NEXT_STATUSES[Number(old.status)] ?? refuse(400, 180000, "Cannot update a finished event");
  if (!next.includes(body.status ?? old.status))
    yield invalid(["status"], "INVALID_STATUS_TRANSITION", "The event cannot move to this status.");
  if (old.status === active && body.scheduled_start_time)
    yield invalid(
      ["scheduled_start_time"],
      "SCHEDULE_INVALID_START_BY_STATUS",
      "The event has started.",
    );
  yield* checkEvent(context, { ...old, ...body, entity_type: body.entity_type ?? old.entity_type });
}

export const EVENT_RULES: Checks = {
  "POST /guilds/{}/scheduled-events": (context) => {
    if (context.store.count("scheduledEvent", context.params.guild_id!) >= 100)
      refuse(400, 30038, "Maximum number of uncompleted guild scheduled events reached (100)");
    return checkEvent(context, context.body);
  },
  "PATCH /guilds/{}/scheduled-events/{}": checkUpdate,
};
