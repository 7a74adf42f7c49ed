import type { Call } from "../api/call.ts";
import type { Fields } from "../api/fields.ts";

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
  channelId: string;
  /** Undefined for a token that the fake did not make, whose past it cannot know. */
  createdAtMs?: number;
  /** The body of its first answer. */
  answer?: Fields;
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
    this.#records.set(token, { ...given, channelId, createdAtMs: now() });
    return { id, token, applicationId: botId, channelId };
  }

  get(token: string): InteractionRecord | undefined {
    return this.#records.get(token);
  }

  /** The record of the interaction whose token is in the path, made up if it was never seen. */
  of({ params }: Call): InteractionRecord {
    const token = params.interaction_token ?? params.webhook_token!;
    const record = this.get(token) ?? { channelId: params.interaction_id ?? params.webhook_id! };
    if (this.#setting.enabled) this.#records.set(token, record);
    return record;
  }

  isIn({ webhook_token: token, interaction_token }: Call["params"]): boolean {
    if (token === undefined) return interaction_token !== undefined;
    return token.startsWith(PREFIX) || this.#records.has(token);
  }
}
