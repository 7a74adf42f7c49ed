// resources/guild, resources/emoji and resources/invite. The numbers of roles and of invites are
// from topics/opcodes-and-status-codes.
import { DAY_MS } from "../api/constants.ts";
import { textOf } from "../api/fields.ts";
import { isAnimated } from "../api/images.ts";
import { refuse } from "../api/refusal.ts";
import type { Context } from "../store/context.ts";
import { required, type Check, type Checks, type Problem } from "./problems.ts";

function* checkTimeout({ call, body }: Context): Iterable<Problem> {
  if (Date.parse(textOf(body.communication_disabled_until)) - call.arrivedAtMs > 28 * DAY_MS) {
    yield {
      path: ["communication_disabled_until"],
      code: "INVALID_COMMUNICATION_DISABLED_TIMESTAMP",
      message: "Invalid communication disabled timestamp",
    };
  }
}

/** `@everyone` has the guild's id (topics/permissions), and every guild keeps it. */
const checkNotEveryone: Check = ({ params }) => {
  if (params.role_id === params.guild_id) refuse(400, 50028, "Invalid Role");
};

/** Of still emojis, and of animated ones, by the guild's boost level. */
const EMOJI_SLOTS = [50, 100, 150, 250];

const checkEmojiSlots: Check = ({ store, params, body }) => {
  const most =
    EMOJI_SLOTS[Number(store.find("guild", [params.guild_id!])?.value.premium_tier ?? 0)]!;
  const animated = isAnimated(body.image);
  const alike = store
    .list("emoji", params.guild_id!)
    .filter(({ value }) => value.animated === animated);
  if (alike.length < most) return;
  if (animated) refuse(400, 30018, `Maximum number of animated emojis reached (${most})`);
  refuse(400, 30008, `Maximum number of emojis reached (${most})`);
};

function* checkInvite({ store, params, body }: Context): Iterable<Problem> {
  const guildId = store.find("channel", [params.channel_id!])?.value.guild_id;
  if (store.count("invite", `guild ${textOf(guildId)}`) >= 1000)
    refuse(400, 30016, "Maximum number of invites reached (1000)");
  const target = [undefined, "target_user_id", "target_application_id"][Number(body.target_type)];
  if (target && !body[target]) yield required([target]);
}

export const GUILD_RULES: Checks = {
  "POST /guilds/{}/emojis": checkEmojiSlots,
  "POST /applications/{}/emojis": ({ store, params }) => {
    if (store.count("emoji", params.application_id!) >= 2000)
      refuse(400, 30008, "Maximum number of emojis reached (2000)");
  },
  "POST /channels/{}/invites": checkInvite,
  "PATCH /guilds/{}/members/{}": checkTimeout,
  "DELETE /guilds/{}/roles/{}": checkNotEveryone,
  "POST /guilds/{}/roles": ({ store, params }) => {
    if (store.count("role", params.guild_id!) >= 250)
      refuse(400, 30005, "Maximum number of guild roles reached (250)");
  },
};
