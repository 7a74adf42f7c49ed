// interactions/receiving-and-responding. The docs give the deadlines, and users' reports the
// answers: https://github.com/discord/discord-api-docs/issues/6851
import { CALLBACK, INTERACTION } from "../api/constants.ts";
import { refuse } from "../api/refusal.ts";
import type { Context } from "../store/context.ts";
import type { InteractionRecord } from "../store/interactions.ts";
import { refuseIfAny } from "./problems.ts";

const FIRST_ANSWER_MS = 3000;
const TOKEN_MS = 15 * 60_000;

/** Checks the token in a path. One that the fake did not make is always good. */
export function checkToken({ world, store, call, params, body }: Context): void {
  const token = params.interaction_token ?? params.webhook_token;
  if (token === undefined) return;
  if (!call.interaction) {
    const webhook = store.find("webhook", [params.webhook_id!]);
    if (webhook?.madeUp === false && webhook.value.token !== token)
      refuse(401, 50027, "Invalid Webhook Token");
    return;
  }

  const interaction = world.interactions.get(token);
  if (interaction?.createdAtMs === undefined) return;
  const ageMs = call.arrivedAtMs - interaction.createdAtMs;
  if (params.interaction_token === undefined) {
    if (ageMs > TOKEN_MS) refuse(401, 50027, "Invalid Webhook Token");
    if (!interaction.answer) refuse(404, 10015, "Unknown Webhook");
  } else if (!interaction.answer) {
    if (ageMs > FIRST_ANSWER_MS) refuse(404, 10062, "Unknown interaction");
    const types = answersTo(interaction);
    if (types && !types.includes(Number(body.type))) {
      refuseIfAny([
        {
          path: ["type"],
          code: "BASE_TYPE_CHOICES",
          message: `Value must be one of (${types.join(", ")}).`,
        },
      ]);
    }
    // https://github.com/discord/discord-api-docs/issues/7774
    if (
      interaction.type === INTERACTION.modalSubmit &&
      !interaction.messageId &&
      Number(body.type) === CALLBACK.update
    )
      refuse(404, 10008, "Unknown Message");
  }
}

const PREMIUM_REQUIRED = 10;
const LAUNCH_ACTIVITY = 12;

function answersTo({ type }: InteractionRecord): number[] | undefined {
  if (type === undefined) return undefined;
  if (type === INTERACTION.ping) return [CALLBACK.pong];
  if (type === INTERACTION.autocomplete) return [CALLBACK.autocomplete];
  return [
    CALLBACK.message,
    CALLBACK.deferredMessage,
    ...(type === INTERACTION.command ? [] : [CALLBACK.deferredUpdate, CALLBACK.update]),
    ...(type === INTERACTION.modalSubmit ? [] : [CALLBACK.modal]),
    PREMIUM_REQUIRED,
    LAUNCH_ACTIVITY,
  ];
}
