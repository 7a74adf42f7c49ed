// Emojis, invites, scheduled events and the votes in polls.
import { json } from "../api/answer.ts";
import { idsOf, textOf, type Fields } from "../api/fields.ts";
import type { Context } from "../store/context.ts";
import type { Row } from "../store/store.ts";
import {
  list,
  page,
  read,
  remove,
  reshape,
  rowOf,
  show,
  update,
  views,
  type Behaviour,
  type Behaviours,
} from "./generic.ts";
import { messageOf } from "./messages.ts";

function botOf({ store }: Context): Fields {
  return store.get("user", [store.botId]).value;
}

const createEmoji: Behaviour = (context) => {
  const { store, params, body } = context;
  return show(
    context,
    store.add("emoji", [params.guild_id!, store.nextId()], { ...body, user: botOf(context) }),
    201,
  );
};

/** An application holds its emojis as a guild does. */
function ofApplication(behaviour: Behaviour): Behaviour {
  return (context) =>
    behaviour({
      ...context,
      params: { ...context.params, guild_id: context.params.application_id! },
    });
}

const INVITE_SETTINGS = ["max_age", "max_uses", "temporary", "target_type", "target_user", "roles"];

/** Unless it is asked for a unique one, Discord gives an invite that is alike again. */
const createInvite: Behaviour = (context) => {
  const { store, body } = context;
  const channel = rowOf(context, "channel").value;
  const roleIds = idsOf([body.role_ids ?? []].flat());
  const invite = store.build("invite", [BigInt(store.nextId()).toString(36)], {
    ...body,
    channel,
    inviter: botOf(context),
    target_user: body.target_user_id && store.named("user", [textOf(body.target_user_id)]).value,
    target_application: body.target_application_id && { id: body.target_application_id },
    roles:
      roleIds.length > 0
        ? roleIds.map((id) => store.named("role", [textOf(channel.guild_id), id]).value)
        : undefined,
  });
  const settingsOf = ({ value }: Row): string =>
    JSON.stringify(INVITE_SETTINGS.map((name) => value[name]));
  const settings = settingsOf(invite);
  const alike = body.unique
    ? undefined
    : store.list("invite", textOf(channel.id)).find((old) => settingsOf(old) === settings);
  return show(context, alike ?? store.add("invite", invite.ids, invite.value));
};

/** An invite's use is shown only in the lists of its channel and guild. */
const getInvite: Behaviour = (context) => {
  const { store, call } = context;
  const invite = store.view(rowOf(context, "invite"));
  const hidden = {
    uses: undefined,
    max_uses: undefined,
    max_age: undefined,
    temporary: undefined,
    created_at: undefined,
  };
  const members = store.count("member", textOf(invite.guild_id));
  const counts = { approximate_member_count: members, approximate_presence_count: 0 };
  return json({ ...invite, ...hidden, ...(call.query.with_counts === true && counts) });
};

/** Nobody subscribes to the fake's events. */
function withUserCount({ call }: Context, { value }: Row): Fields {
  return call.query.with_user_count ? { ...value, user_count: 0 } : value;
}

const listSubscribers: Behaviour = (context) => {
  rowOf(context, "scheduledEvent");
  return json([]);
};

export const FEATURES: Behaviours = {
  "GET /guilds/{}/emojis": list("emoji", "guild_id"),
  "POST /guilds/{}/emojis": createEmoji,
  "GET /guilds/{}/emojis/{}": read("emoji"),
  "PATCH /guilds/{}/emojis/{}": update("emoji"),
  "DELETE /guilds/{}/emojis/{}": remove("emoji"),
  "GET /applications/{}/emojis": (context) =>
    json({ items: views(context, context.store.list("emoji", context.params.application_id!)) }),
  "POST /applications/{}/emojis": ofApplication(createEmoji),
  "GET /applications/{}/emojis/{}": ofApplication((context) =>
    reshape(context, context.store.view(rowOf(context, "emoji"))),
  ),
  "PATCH /applications/{}/emojis/{}": ofApplication(update("emoji")),
  "DELETE /applications/{}/emojis/{}": ofApplication(remove("emoji")),

  "POST /channels/{}/invites": createInvite,
  "GET /channels/{}/invites": list("invite", "channel_id"),
  "GET /guilds/{}/invites": (context) =>
    json(views(context, context.store.list("invite", `guild ${context.params.guild_id}`))),
  "GET /invites/{}": getInvite,
  "DELETE /invites/{}": remove("invite"),

  "GET /guilds/{}/scheduled-events": (context) =>
    json(
      context.store
        .list("scheduledEvent", context.params.guild_id!)
        .map((row) => withUserCount(context, row)),
    ),
  "POST /guilds/{}/scheduled-events": (context) => {
    const { store, params, body } = context;
    const fields = { ...body, creator_id: store.botId, creator: botOf(context) };
    return show(context, store.add("scheduledEvent", [params.guild_id!, store.nextId()], fields));
  },
  "GET /guilds/{}/scheduled-events/{}": (context) =>
    json(withUserCount(context, rowOf(context, "scheduledEvent"))),
  "PATCH /guilds/{}/scheduled-events/{}": (context) => {
    const { status, entity_type } = context.body;
    const fields = {
      ...context.body,
      status: status ?? undefined,
      entity_type: entity_type ?? undefined,
    };
    return show(context, context.store.update(rowOf(context, "scheduledEvent"), fields));
  },
  "DELETE /guilds/{}/scheduled-events/{}": remove("scheduledEvent"),
  "GET /guilds/{}/scheduled-events/{}/users": listSubscribers,
  "GET /guilds/{}/scheduled-events/{}/{}/users": listSubscribers,

  "GET /channels/{}/polls/{}/answers/{}": (context) => {
    const answer = `${messageOf(context).ids[0]} ${context.params.answer_id}`;
    return json({ users: views(context, page(context, "vote", answer, 25)) });
  },
};
