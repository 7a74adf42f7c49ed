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
import { requirePositive } from "./api/settings.ts";
import { asJson } from "./api/time.ts";
import type { Backend } from "./deliveries/backend.ts";
import * as chat from "./deliveries/chat.ts";
import { chatCommandData, menuCommandData, type OptionValues } from "./deliveries/command-data.ts";
import { componentData, type InputValues, modalData } from "./deliveries/component-data.ts";
import { deliver, type Delivery } from "./deliveries/deliver.ts";
import type { Endpoint } from "./deliveries/endpoint.ts";
import {
  createScene,
  originOf,
  type Scene,
  storedMessage,
  type UserSetting,
} from "./deliveries/scene.ts";
import { overGateway, overHttp } from "./deliveries/senders.ts";
import type { Signer } from "./deliveries/signer.ts";
import type { Member, Message, Sketch } from "./functions.ts";
import type { Gateway } from "./gateway/gateway.ts";
import { addMember, rename } from "./seeding.ts";

export interface InteractOptions extends UserSetting {
  /** Default: the stored user's, or else a made-up one. */
  username?: string | undefined;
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

/** What a message may have besides its text. */
export interface SayOptions {
  files?: readonly File[] | undefined;
}

/** Someone who uses the bot. An interaction resolves once the bot has answered, or else rejects. */
export interface FakeUser {
  readonly id: string;
  /** Where they act, unless it is on a message in another channel. */
  readonly channelId: string;

  /** Posts a message. Like the seven below, it does not wait for the bot: `fake.idle()` does. */
  say(content: string, options?: SayOptions): Promise<Message>;
  reply(messageId: string, content: string, options?: SayOptions): Promise<Message>;
  /** Edits a message of their own. */
  edit(messageId: string, content: string): Promise<Message>;
  delete(messageId: string): Promise<void>;
  /** A custom emoji is `name:id`. */
  react(messageId: string, emoji: string): Promise<void>;
  unreact(messageId: string, emoji: string): Promise<void>;
  /** Joins the channel's guild. A user who acts without joining was a member all along. */
  join(): Promise<Member>;
  leave(): Promise<void>;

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
  { current, signer, gateway }: { current: () => Backend; signer: Signer; gateway: Gateway },
  endpoint: Endpoint,
  options: InteractOptions = {},
): FakeUser {
  const { nextId } = current().world;
  const { userId = nextId(), username, timeoutMs = 3000 } = options;
  requirePositive({ timeoutMs });
  const sender =
    endpoint === "gateway"
      ? overGateway(gateway, timeoutMs)
      : overHttp(endpoint, signer, timeoutMs);

  const newChannelId = nextId();
  /** A user has one DM channel with the bot, whichever of them opened it. */
  function ownChannelId(): string {
    const dms =
      options.guildId === null ? current().world.store.list("channel", `dm ${userId}`) : [];
    return options.channelId ?? dms[0]?.ids[0] ?? newChannelId;
  }

  /** What is done to a message is done in that message's channel. */
  function sceneAt(messageId?: string, isJoining = false): Scene {
    const backend = current();
    const { store } = backend.world;
    if (username !== undefined) rename(store, userId, username);
    const message = messageId === undefined ? undefined : storedMessage(backend, messageId, userId);
    const channelId = textOf(message?.channel_id) || ownChannelId();
    return createScene(backend, { ...options, channelId, userId, isJoining });
  }

  async function act<Answer>(
    type: number,
    dataOf: (scene: Scene) => Promise<Fields> | undefined,
    { messageId, exact }: { messageId?: string | undefined; exact?: Fields } = {},
  ): Promise<Delivery<Answer>> {
    const scene = sceneAt(messageId);
    const { backend } = scene;
    const message = messageId === undefined ? undefined : storedMessage(backend, messageId, userId);
    const data = await dataOf(scene);
    return deliver(backend, sender, { ...originOf(scene), type, data, message }, exact);
  }

  async function use(
    id: string,
    customId: string,
    values?: readonly string[],
  ): Promise<Delivery<ComponentAnswer>> {
    // Read here, since `act` takes a missing id for no message at all.
    const message = storedMessage(current(), id, userId);
    const dataOf = (scene: Scene): Promise<Fields> =>
      componentData(scene, message, customId, values);
    return act(INTERACTION.component, dataOf, { messageId: id });
  }

  return {
    id: userId,
    get channelId() {
      return ownChannelId();
    },

    say: async (content, { files = [] } = {}) =>
      (await chat.say(sceneAt(), content, files)) as unknown as Message,
    reply: async (id, content, { files = [] } = {}) =>
      (await chat.reply(sceneAt(id), id, content, files)) as unknown as Message,
    edit: async (id, content) => chat.edit(sceneAt(id), id, content) as unknown as Message,
    delete: async (id) => chat.remove(sceneAt(id), id),
    react: async (id, emoji) => chat.setReaction(sceneAt(id), id, emoji, true),
    unreact: async (id, emoji) => chat.setReaction(sceneAt(id), id, emoji, false),
    async join() {
      const guildId = chat.guildOf(sceneAt(undefined, true));
      const { store } = current().world;
      if (store.find("ban", [guildId, userId])?.madeUp === false) {
        throw new RangeError(`The user ${userId} is banned from the guild`);
      }
      return store.changes.action(() => addMember(store, guildId, { user: { id: userId } }));
    },
    leave: async () => chat.leave(sceneAt()),

    ping: () => sender.ping(current()),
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
    send: (exact) => act(exact.type, () => undefined, { exact: asJson(exact) }),
  };
}
