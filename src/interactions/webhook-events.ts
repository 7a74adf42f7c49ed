import type {
  ApplicationId,
  ApplicationIntegrationType,
  ChannelId,
  EntitlementResponse,
  GuildResponse,
  LobbyId,
  LobbyMessageResponse,
  MessageId,
  MessageResponse,
  OAuth2Scopes,
  UserId,
  UserResponse,
} from "../../generated/index.ts";

/** What Discord sends to a Webhook Events URL: a ping, or an event. */
export type WebhookEventPayload = { version: 1; application_id: ApplicationId } & (
  { type: 0; event?: undefined } | { type: 1; event: WebhookEvent }
);

/** Checking `type` narrows `data`. Discord may add types, so give a `switch` a default. */
export type WebhookEvent = {
  [Type in keyof WebhookEventData]: { type: Type; timestamp: string; data: WebhookEventData[Type] };
}[keyof WebhookEventData];

/** The `data` of each type of event. */
export interface WebhookEventData {
  APPLICATION_AUTHORIZED: {
    integration_type?: ApplicationIntegrationType | (number & {});
    user: UserResponse;
    scopes: (OAuth2Scopes | (string & {}))[];
    /** The server that the application was added to, if any. */
    guild?: GuildResponse;
  };
  APPLICATION_DEAUTHORIZED: { user: UserResponse };
  ENTITLEMENT_CREATE: EntitlementResponse;
  ENTITLEMENT_UPDATE: EntitlementResponse;
  ENTITLEMENT_DELETE: EntitlementResponse;
  /** Discord lists it, but neither sends it yet nor says what it holds. */
  QUEST_USER_ENROLLMENT: unknown;
  LOBBY_MESSAGE_CREATE: LobbyMessageResponse;
  LOBBY_MESSAGE_UPDATE: LobbyMessageResponse & { timestamp?: string; edited_timestamp?: string };
  LOBBY_MESSAGE_DELETE: { id: MessageId; lobby_id: LobbyId };
  GAME_DIRECT_MESSAGE_CREATE: GameDirectMessage;
  GAME_DIRECT_MESSAGE_UPDATE: GameDirectMessage;
  GAME_DIRECT_MESSAGE_DELETE: GameDirectMessage;
}

/** Discord's examples leave out most of the fields that its tables require. */
export interface GameDirectMessage extends Partial<MessageResponse> {
  id: MessageId;
  content: string;
  author: UserResponse;
  channel_id?: ChannelId;
  lobby_id?: LobbyId;
  recipient_id?: UserId;
}
