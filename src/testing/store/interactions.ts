import type { Call } from "../api/call.ts";
import { CALLBACK, INTERACTION } from "../api/constants.ts";
import { fieldsOf, textOf, type Fields } from "../api/fields.ts";

export interface Interaction {
  id: string;
  token: string;
  applicationId: string;
  /** Where its answer and follow-ups are stored. */
  channelId: string;
}

export interface InteractionSetting {
  channelId?: string | undefined;
  /** Discord's interaction type. Without it, any type of answer is taken. */
  type?: number | undefined;
  /** The message that holds the component which was used. */
  messageId?: string | undefined;
  /** The interaction as it was sent, but for its id and token. */
  payload?: Fields;
}

export interface InteractionRecord extends InteractionSetting {
  id: string;
  channelId: string;
  /** Undefined for a token that the fake did not make, whose past it cannot know. */
  createdAtMs?: number;
  /** The body of its first answer. */
  answer?: Fields;
  /** Of a modal's submission. */
  opener?: InteractionRecord | undefined;
  /** The message that `@original` stands for. */
  originalId?: string | undefined;
}

/** "interaction:" in base64, which is how the token of every real interaction starts. */
const PREFIX = "aW50ZXJhY3Rpb246";

interface Setting {
  enabled: boolean;
  botId: string;
  nextId: () => string;
  now: () => number;
}

/** The interactions that the fake has made or seen, by token. */
export class Interactions {
  readonly #records = new Map<string, InteractionRecord>();
  readonly #openers = new Map<string, InteractionRecord>();
  readonly #setting: Setting;

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  /** Its three seconds start now. */
  create(given: InteractionSetting = {}): Interaction {
    const { nextId, now, botId } = this.#setting;
    const { channelId = nextId() } = given;
    const id = nextId();
    const token = Buffer.from(`interaction:${id}`).toString("base64url");
    const record: InteractionRecord = { ...given, id, channelId, createdAtMs: now() };
    if (given.type === INTERACTION.modalSubmit)
      record.opener = this.#openers.get(modalKey(record, given.payload));
    this.#records.set(token, record);
    return { id, token, applicationId: botId, channelId };
  }

  get(token: string): InteractionRecord | undefined {
    return this.#records.get(token);
  }

  /** The record of the interaction whose token is in the path, made up if it was never seen. */
  of({ params }: Call): InteractionRecord {
    const token = params.interaction_token ?? params.webhook_token!;
    const record = this.get(token) ?? {
      id: params.interaction_id ?? this.#setting.nextId(),
      channelId: params.interaction_id ?? params.webhook_id!,
    };
    if (this.#setting.enabled) this.#records.set(token, record);
    return record;
  }

  /** Notes its first answer. The submission of a modal leads back to the interaction that opened it. */
  answer(record: InteractionRecord, answer: Fields): void {
    record.answer = answer;
    if (answer.type === CALLBACK.modal && this.#setting.enabled)
      this.#openers.set(modalKey(record, answer), record);
  }

  isIn({ webhook_token: token, interaction_token }: Call["params"]): boolean {
    if (token === undefined) return interaction_token !== undefined;
    return token.startsWith(PREFIX) || this.#records.has(token);
  }
}

/** Empty for an interaction that no user of the fake's sent. */
export function userOf({ payload = {} }: InteractionSetting): Fields {
  return fieldsOf(fieldsOf(payload.member).user ?? payload.user);
}

/** A modal and its submission have the same user and custom id. */
function modalKey(record: InteractionSetting, { data }: Fields = {}): string {
  return `${textOf(userOf(record).id)} ${textOf(fieldsOf(data).custom_id)}`;
}
