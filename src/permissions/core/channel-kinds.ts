import { ChannelTypes } from "../../../generated/values/constants.ts";

interface Typed {
  readonly type: number;
}

export function isThread({ type }: Typed): boolean {
  return (
    type === ChannelTypes.PublicThread ||
    type === ChannelTypes.PrivateThread ||
    type === ChannelTypes.AnnouncementThread
  );
}

/** A stage is one too. */
export function isVoice({ type }: Typed): boolean {
  return type === ChannelTypes.GuildVoice || type === ChannelTypes.GuildStageVoice;
}

export function isDm({ type }: Typed): boolean {
  return type === ChannelTypes.DM || type === ChannelTypes.GroupDM;
}
