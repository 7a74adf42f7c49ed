import type {
  Interaction,
  InteractionUser,
  PingInteraction,
  ResolvedData,
  ResolvedMember,
} from "../../generated/index.ts";

/** A user that an option or a select names. */
export interface ResolvedUser extends InteractionUser {
  /** Absent in a DM, and for a user who is not in the guild. */
  member?: ResolvedMember;
}

/** Finds what an id stands for, among the objects that came with the interaction. */
export type Resolver = (id: string, resolved: ResolvedData) => object | undefined;

const user: Resolver = (id, { users, members }) => {
  const [found, member] = [users?.[id], members?.[id]];
  return found && member ? { ...found, member } : found;
};

export const resolvers = {
  user,
  role: (id, { roles }) => roles?.[id],
  mentionable: (id, resolved) => user(id, resolved) ?? resolved.roles?.[id],
  channel: (id, { channels }) => channels?.[id],
  attachment: (id, { attachments }) => attachments?.[id],
} satisfies Record<string, Resolver>;

/** An autocomplete may come with ids alone, and then the id is all that there is to give. */
export function resolve(resolver: Resolver, id: string, resolved: ResolvedData = {}): object {
  return resolver(id, resolved) ?? { id };
}

/** Who acted. Discord puts them in `member.user` in a guild, and in `user` elsewhere. */
export function invokingUser(interaction: Exclude<Interaction, PingInteraction>): InteractionUser {
  return (interaction.member?.user ?? interaction.user)!;
}
