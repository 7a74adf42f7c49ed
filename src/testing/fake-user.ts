import type {
  ApplicationCommandAutocompleteCallbackRequest,
  CreateMessageInteractionCallbackRequest,
  Interaction,
  LaunchActivityInteractionCallbackRequest,
  ModalInteractionCallbackRequest,
  PongInteractionCallbackRequest,
  PremiumRequiredInteractionCallbackRequest,
  UpdateMessageInteractionCallbackRequest,
} from "../../generated/index.ts";
import { CALLBACK, INTERACTION } from "./api/constants.ts";
import { fieldsOf, textOf, type Fields } from "./api/fields.ts";
import type { Sketch } from "./functions.ts";
import type { Backend } from "./deliveries/backend.ts";
import { requirePositive } from "./api/settings.ts";
import { chatCommandData, menuCommandData, type OptionValues } from "./deliveries/command-data.ts";
import { componentData, type InputValues, modalData } from "./deliveries/component-data.ts";
import { deliver, type Delivery, within } from "./deliveries/deliver.ts";
import { type Endpoint, postTo } from "./deliveries/endpoint.ts";
import {
  createScene,
  originOf,
  type Scene,
  storedMessage,
  type UserSetting,
} from "./deliveries/scene.ts";
import { createSigner, type Signer } from "./deliveries/signer.ts";

export interface InteractOptions extends UserSetting {
  /** How long to wait, in real time, for an answer or a deferred message. Default 3000. */
  timeoutMs?: number | undefined;
}

// `answersTo` in validation/tokens.ts refuses any other answer.
type CommandAnswer =
  | CreateMessageInteractionCallbackRequest
  | ModalInteractionCallbackRequest
  | LaunchActivityInteractionCallbackRequest
  | PremiumRequiredInteractionCallbackRequest;
type ComponentAnswer = CommandAnswer | UpdateMessageInteractionCallbackRequest;
type ModalAnswer = Exclude<ComponentAnswer, ModalInteractionCallbackRequest>;

/** Someone who uses the bot. Each method resolves once the bot has answered, or else rejects. */
export interface FakeUser {
  /** Checks the endpoint as Discord does: a ping needs a pong, and a wrong signature a 401. */
  ping(): Promise<Delivery<PongInteractionCallbackRequest>>;
  /** Uses a slash command. `name` includes any group and subcommand, as in `roles list`. */
  command(name: string, options?: OptionValues): Promise<Delivery<CommandAnswer>>;
  /** Types in the last of these options. */
  autocomplete(
    name: string,
    options: OptionValues,
  ): Promise<Delivery<ApplicationCommandAutocompleteCallbackRequest>>;
  userCommand(name: string, userId: string): Promise<Delivery<CommandAnswer>>;
  messageCommand(name: string, messageId: string): Promise<Delivery<CommandAnswer>>;
  /** Clicks a button on a stored message. */
  click(messageId: string, customId: string): Promise<Delivery<ComponentAnswer>>;
  /** Chooses values or ids in a select on a stored message. */
  select(
    messageId: string,
    customId: string,
    values: readonly string[],
  ): Promise<Delivery<ComponentAnswer>>;
  /** Fills in the modal that the bot answered `opened` with. */
  submit(opened: Delivery, values?: InputValues): Promise<Delivery<ModalAnswer>>;
  /** Sends these fields, right or wrong, with the rest filled in. The id and token are the fake's. */
  send(fields: Sketch<Interaction> & Pick<Interaction, "type">): Promise<Delivery>;
}

/** `current` gives the backend, which `reset()` replaces. */
export function createUser(
  current: () => Backend,
  signer: Signer,
  endpoint: Endpoint,
  options: InteractOptions = {},
): FakeUser {
  const { nextId } = current().world;
  const { channelId = nextId(), userId = nextId(), timeoutMs = 3000 } = options;
  requirePositive({ timeoutMs });
  const sender = { post: postTo(endpoint), signer, timeoutMs };

  /** An interaction that comes from a message happens in that message's channel. */
  async function act<Answer>(
    type: number,
    dataOf: (scene: Scene, message: Fields) => Promise<Fields> | undefined,
    { messageId, exact }: { messageId?: string | undefined; exact?: Fields } = {},
  ): Promise<Delivery<Answer>> {
    const backend = current();
    const message = messageId === undefined ? undefined : storedMessage(backend, messageId);
    const place = textOf(message?.channel_id) || channelId;
    const scene = createScene(backend, { ...options, channelId: place, userId });
    const data = await dataOf(scene, fieldsOf(message));
    return deliver(backend, sender, { ...originOf(scene), type, data, message }, exact);
  }

  const use = (messageId: string, customId: string, values?: readonly string[]) =>
    act<ComponentAnswer>(
      INTERACTION.component,
      (scene, message) => componentData(scene, message, customId, values),
      {
        messageId,
      },
    );

  return {
    async ping() {
      const delivery = await deliver<PongInteractionCallbackRequest>(current(), sender, {
        type: INTERACTION.ping,
      });
      const body = JSON.stringify(delivery.interaction);
      const response = await within(timeoutMs, "refuse a wrong signature", (signal) =>
        sender.post(body, createSigner().headersFor(body), signal),
      );
      await response.body?.cancel();
      if (response.status === 401) return delivery;
      throw new Error(`The endpoint gave a wrong signature the status ${response.status}, not 401`);
    },
    command: (name, values = {}) =>
      act(INTERACTION.command, (scene) => chatCommandData(scene, name, values)),
    async autocomplete(name, values) {
      const focused = Object.keys(values).at(-1);
      if (focused === undefined) throw new RangeError("autocomplete needs an option to type in");
      return act(INTERACTION.autocomplete, (scene) =>
        chatCommandData(scene, name, values, focused),
      );
    },
    userCommand: (name, id) =>
      act(INTERACTION.command, (scene) => menuCommandData(scene, name, "user", id)),
    messageCommand: (name, id) =>
      act(INTERACTION.command, (scene) => menuCommandData(scene, name, "message", id)),
    click: (messageId, customId) => use(messageId, customId),
    select: use,
    async submit({ interaction, answer }, values = {}) {
      if (answer.type !== CALLBACK.modal)
        throw new TypeError("The bot did not answer with a modal");
      const modal = fieldsOf(fieldsOf(answer).data);
      const messageId = "message" in interaction ? interaction.message?.id : undefined;
      return act(INTERACTION.modalSubmit, (scene) => modalData(scene, modal, values), {
        messageId,
      });
    },
    send: (exact) => act(exact.type, () => undefined, { exact }),
  };
}
