export type {
  AutocompleteInteraction,
  CommandInteraction,
  ComponentInteraction,
  Interaction,
  ModalSubmitInteraction,
  PingInteraction,
} from "../../generated/index.ts";
export { type ModalKinds, readModal } from "./modal.ts";
export {
  type AutocompleteKinds,
  commandName,
  type FocusedOption,
  focusedOption,
  type OptionKinds,
  readOptions,
} from "./options.ts";
export type { RawRequest } from "./raw-request.ts";
export { invokingUser, type ResolvedUser } from "./resolved.ts";
export { SignatureError } from "./signature-error.ts";
export { verifyInteraction } from "./verify.ts";
