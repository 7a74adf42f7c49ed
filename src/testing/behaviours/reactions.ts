import { empty, json } from "../api/answer.ts";
import { textOf } from "../api/fields.ts";
import type { Context } from "../store/context.ts";
import { emojiKey, emojisOn, react, unreact } from "../store/reactions.ts";
import { page, views, type Behaviour, type Behaviours } from "./generic.ts";
import { messageOf } from "./messages.ts";

function emojiOf({ params }: Context): string {
  return textOf(params.emoji_name ?? params.emoji);
}

const BURST = 1;

const removeReaction: Behaviour = (context) => {
  const { store, params } = context;
  const message = messageOf(context);
  // Bots cannot make burst reactions, and none is stored.
  if (Number(params.reaction_type) !== BURST) {
    unreact(store, message, emojiOf(context), params.user_id ?? store.botId);
  }
  return empty();
};

export const REACTIONS: Behaviours = {
  "PUT /channels/{}/messages/{}/reactions/{}/@me": (context) => {
    react(context.store, messageOf(context), emojiOf(context), context.store.botId);
    return empty();
  },
  "GET /channels/{}/messages/{}/reactions/{}": (context) => {
    const list = `${messageOf(context).ids[0]} ${emojiKey(emojiOf(context))}`;
    return json(
      context.call.query.type === BURST ? [] : views(context, page(context, "reaction", list, 25)),
    );
  },
  "DELETE /channels/{}/messages/{}/reactions/{}/@me": removeReaction,
  "DELETE /channels/{}/messages/{}/reactions/{}/{}": removeReaction,
  "DELETE /channels/{}/messages/{}/reactions/{}/{}/@me": removeReaction,
  "DELETE /channels/{}/messages/{}/reactions/{}/{}/{}": removeReaction,
  "DELETE /channels/{}/messages/{}/reactions/{}": (context) => {
    unreact(context.store, messageOf(context), emojiOf(context));
    return empty();
  },
  "DELETE /channels/{}/messages/{}/reactions": (context) => {
    let message = messageOf(context);
    context.store.changes.inBulk("reactions", () => {
      for (const emoji of emojisOn(message)) message = unreact(context.store, message, emoji);
    });
    return empty();
  },
};
