export type {
  AutocompleteInteraction,
  CommandInteraction,
  ComponentInteraction,
  Interaction,
  ModalSubmitInteraction,
  PingInteraction,
} from "../../generated/index.ts";
export { type CommandDefinition, defineCommand } from "./define-command.ts";
export { type ModalKinds, readModal } from "./modal.ts";
export {
  type AutocompleteKinds,
  commandName,
  type CommandOptions,
  type FocusedOption,
  focusedOption,
  type OptionKinds,
  readOptions,
} from "./options.ts";
export type { ParsedRequest, RawRequest } from "./raw-request.ts";
export { invokingUser, type ResolvedUser } from "./resolved.ts";
export { SignatureError } from "./signature-error.ts";
export { type CommandChanges, syncCommands, type SyncOptions } from "./sync-commands.ts";
export { verifyEvent, verifyInteraction } from "./verify.ts";
export type {
  GameDirectMessage,
  WebhookEvent,
  WebhookEventData,
  WebhookEventPayload,
} from "./webhook-events.ts";
