import { json } from "../api/answer.ts";
import {
  list,
  read,
  remove,
  rowOf,
  show,
  update,
  views,
  type Behaviour,
  type Behaviours,
} from "./generic.ts";

/** Makes a webhook that was never seen one with the token in the path. */
function withToken(behaviour: Behaviour): Behaviour {
  return (context) => {
    rowOf(context, "webhook", { token: context.params.webhook_token });
    return behaviour(context);
  };
}

export const WEBHOOKS: Behaviours = {
  "POST /channels/{}/webhooks": (context) => {
    const { store, params, body } = context;
    const owner = { application_id: store.botId, user: store.get("user", [store.botId]).value };
    return show(context, store.add("webhook", [store.nextId()], { ...body, ...params, ...owner }));
  },
  "GET /channels/{}/webhooks": list("webhook", "channel_id"),
  "GET /guilds/{}/webhooks": (context) =>
    json(views(context, context.store.list("webhook", `guild ${context.params.guild_id}`))),
  "GET /webhooks/{}": read("webhook"),
  "PATCH /webhooks/{}": update("webhook"),
  "DELETE /webhooks/{}": remove("webhook"),
  "GET /webhooks/{}/{}": withToken(read("webhook")),
  "PATCH /webhooks/{}/{}": withToken(update("webhook")),
  "DELETE /webhooks/{}/{}": remove("webhook"),
};
