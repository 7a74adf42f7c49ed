import { empty, json } from "../api/answer.ts";
import { MESSAGE } from "../api/constants.ts";
import { postNotice } from "../store/notices.ts";
import { END, sortableTime } from "../store/store.ts";
import { limitOf, views, withMore, type Behaviour, type Behaviours } from "./generic.ts";
import { messageOf } from "./messages.ts";

const addPin: Behaviour = (context) => {
  const { store, params } = context;
  const message = store.update(messageOf(context), { pinned: true });
  const { ids } = message;
  if (!store.find("pin", ids)) {
    store.add("pin", ids, { channel_id: params.channel_id, pinned_at: store.nextTimestamp() });
    postNotice(store, MESSAGE.pinNotice, message);
  }
  return empty();
};

const removePin: Behaviour = (context) => {
  context.store.delete("pin", context.store.update(messageOf(context), { pinned: false }).ids);
  return empty();
};

export const PINS: Behaviours = {
  "PUT /channels/{}/messages/pins/{}": addPin,
  "PUT /channels/{}/pins/{}": addPin,
  "DELETE /channels/{}/messages/pins/{}": removePin,
  "DELETE /channels/{}/pins/{}": removePin,
  "GET /channels/{}/messages/pins": (context) => {
    const { before } = context.call.query;
    const count = limitOf(context, 50);
    const range = { below: before ? sortableTime(before) : END, count: count + 1 };
    const { rows, has_more } = withMore(
      context.store.list("pin", context.params.channel_id!, range),
      count,
    );
    return json({ items: views(context, rows), has_more });
  },
  "GET /channels/{}/pins": (context) => {
    const rows = context.store.list("pin", context.params.channel_id!, { below: END, count: 50 });
    return json(views(context, rows).map(({ message }) => message));
  },
};
