// What a message says of the interaction that it answers: resources/message.
import { COMMAND, INTERACTION, MESSAGE } from "../api/constants.ts";
import { fieldsOf, objectsOf, textOf, type Fields } from "../api/fields.ts";
import { userOf, type InteractionRecord } from "../store/interactions.ts";
import { referenceTo } from "../store/notices.ts";
import type { Store } from "../store/store.ts";

/** The fields of an interaction's first message. One whose type was never said is a slash command. */
export function answering(store: Store, record: InteractionRecord): Fields {
  const metadata = metadataOf(store, record);
  const data = fieldsOf(record.payload?.data);
  const isCommand = metadata.type === INTERACTION.command;
  const isMenu = data.type === COMMAND.user || data.type === COMMAND.message;
  const about = textOf(metadata.target_message_id ?? record.messageId);
  const otherType = about ? MESSAGE.reply : MESSAGE.plain;
  return {
    ...sentBy(store, metadata),
    type: isCommand ? (isMenu ? MESSAGE.menuCommand : MESSAGE.chatCommand) : otherType,
    interaction: isCommand ? { ...metadata, name: commandName(data) } : undefined,
    ...(about && { message_reference: referenceTo(store, record.channelId, about) }),
  };
}

export function followingUp(store: Store, record: InteractionRecord): Fields {
  return sentBy(store, {
    ...metadataOf(store, record),
    original_response_message_id: record.originalId,
  });
}

function sentBy({ botId }: Store, interaction_metadata: Fields): Fields {
  return { webhook_id: botId, application_id: botId, interaction_metadata };
}

function metadataOf(store: Store, record: InteractionRecord): Fields {
  const { id, type = INTERACTION.command, payload = {}, opener } = record;
  const data = fieldsOf(payload.data);
  const target = textOf(data.target_id);
  // Where nobody was named, the interaction's own id gives each of its messages the same user.
  const userId = textOf(userOf(record).id) || id;
  return {
    id,
    type,
    user: store.get("user", [userId]).value,
    authorizing_integration_owners: payload.authorizing_integration_owners,
    target_user: data.type === COMMAND.user ? store.find("user", [target])?.value : undefined,
    target_message_id: data.type === COMMAND.message ? target : undefined,
    interacted_message_id: record.messageId,
    triggering_interaction_metadata: opener && metadataOf(store, opener),
  };
}

/** With its group and subcommand, as in `roles list`. */
function commandName({ name = "command", options }: Fields): string {
  const [first] = objectsOf(options);
  const isSubcommand = first?.type === 1 || first?.type === 2;
  return isSubcommand ? `${textOf(name)} ${commandName(first)}` : textOf(name);
}
