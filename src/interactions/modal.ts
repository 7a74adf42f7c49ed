import type {
  GuildRoleResponse,
  MessageAttachmentResponse,
  ModalSubmitInteraction,
  ResolvedChannel,
  ResolvedData,
  SubmittedComponent,
  SubmittedInput,
} from "../../generated/index.ts";
import { ArgumentError } from "../errors/errors.ts";
import { resolve, type ResolvedUser, type Resolver, resolvers } from "./resolved.ts";
import { readWanted, type Values, type Wanted } from "./wanted.ts";

/** What `readModal` gives for each kind of input. */
export interface ModalKinds {
  textInput: string;
  stringSelect: string[];
  userSelect: ResolvedUser[];
  roleSelect: GuildRoleResponse[];
  mentionableSelect: (ResolvedUser | GuildRoleResponse)[];
  channelSelect: ResolvedChannel[];
  fileUpload: MessageAttachmentResponse[];
  /** `null` when nothing was chosen. */
  radioGroup: string | null;
  checkboxGroup: string[];
  checkbox: boolean;
}

const INPUT_TYPES = {
  stringSelect: 3,
  textInput: 4,
  userSelect: 5,
  roleSelect: 6,
  mentionableSelect: 7,
  channelSelect: 8,
  fileUpload: 19,
  radioGroup: 21,
  checkboxGroup: 22,
  checkbox: 23,
} as const satisfies Record<keyof ModalKinds, number>;

const RESOLVERS: Record<number, Resolver> = {
  [INPUT_TYPES.userSelect]: resolvers.user,
  [INPUT_TYPES.roleSelect]: resolvers.role,
  [INPUT_TYPES.mentionableSelect]: resolvers.mentionable,
  [INPUT_TYPES.channelSelect]: resolvers.channel,
  [INPUT_TYPES.fileUpload]: resolvers.attachment,
};

/**
 * The values of a modal's inputs, by `custom_id`, with ids resolved to objects.
 *
 * `readModal(interaction, { summary: "textInput", screenshots: "fileUpload" })`
 *
 * Throws `ArgumentError` for an input of another kind, or an absent one that has no `?`.
 */
export function readModal<const Names extends Wanted<ModalKinds>>(
  interaction: ModalSubmitInteraction,
  wanted: Names,
): Values<ModalKinds, Names> {
  if (interaction.type !== 5)
    throw new ArgumentError("interaction", "must be a modal's submission");
  const { components, resolved } = interaction.data;
  return readWanted(wanted, {
    place: "the modal's inputs",
    byName: new Map(components.flatMap(inputsIn).map((input) => [input.custom_id, input])),
    types: INPUT_TYPES,
    valueOf: (input) => valueOf(input, resolved),
  }) as Values<ModalKinds, Names>;
}

/** A label holds one input, and so does the action row that modals used before labels. */
function inputsIn(component: SubmittedComponent): SubmittedInput[] {
  if ("component" in component) return [component.component];
  return "components" in component ? component.components : [];
}

function valueOf(input: SubmittedInput, resolved: ResolvedData | undefined): unknown {
  if (!("values" in input)) return input.value;
  const resolver = RESOLVERS[input.type];
  return resolver ? input.values.map((id) => resolve(resolver, id, resolved)) : input.values;
}
