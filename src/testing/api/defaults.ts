import type { Fields } from "./fields.ts";

const SELECT = { min_values: 1, max_values: 1 };

/**
 * By type, the documented defaults that differ from what a sample would have: zero, false, null,
 * an enum's first value, or for an optional field nothing. The schemas do not have them.
 */
export const DEFAULTS: Record<string, Fields | undefined> = {
  StringSelectComponentResponse: SELECT,
  UserSelectComponentResponse: SELECT,
  RoleSelectComponentResponse: SELECT,
  MentionableSelectComponentResponse: SELECT,
  ChannelSelectComponentResponse: SELECT,
  SeparatorComponentResponse: { divider: true, spacing: 1 },
  GuildResponse: { preferred_locale: "en-US" },
  UserPIIResponse: { locale: "en-US" },
  ThreadMetadataResponse: { auto_archive_duration: 4320 },
  SoundboardSoundResponse: { volume: 1, available: true },
  StageInstanceResponse: { privacy_level: 2 },
  RecurrenceRuleResponse: { interval: 1 },
};
