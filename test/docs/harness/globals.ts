// What a code block may use without declaring it.
import type * as routecord from "routecord";

declare global {
  /** A client on the fake. */
  var discord: routecord.Client;
  var token: string;
  var baseUrl: string;
  var redisUrl: string;
  var guildId: routecord.GuildId;
  var channelId: routecord.ChannelId;
  var messageId: routecord.MessageId;
  var userId: routecord.UserId;
  var roleId: routecord.RoleId;
  var applicationId: routecord.ApplicationId;
  var webhookId: routecord.WebhookId;
  var webhookToken: string;
  var interactionId: routecord.InteractionId;
  var interactionToken: string;
}
