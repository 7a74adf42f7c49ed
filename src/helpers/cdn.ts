import { ArgumentError } from "../errors/errors.ts";
import { SNOWFLAKE } from "./snowflake.ts";
import { encodeText, isSafeSegment } from "./url-text.ts";

export interface ImageOptions {
  /** Default `webp`. */
  format?: "png" | "jpg" | "webp" | "gif" | undefined;
  /** A power of two from 16 to 4,096. */
  size?: number | undefined;
  /** Default: true where the hash starts with `a_`. An emoji has no hash, so pass its `animated`. */
  animated?: boolean | undefined;
}

type Image = (id: string, hash: string, options?: ImageOptions) => string;
type MemberImage = (
  guildId: string,
  userId: string,
  hash: string,
  options?: ImageOptions,
) => string;

/** The fields of a user that decide which avatar Discord shows. */
interface AvatarOwner {
  readonly id: string;
  readonly avatar?: string | null | undefined;
  readonly discriminator?: string | undefined;
}

export interface Cdn {
  /** The user's avatar, or the default one that Discord shows for them. */
  avatar(user: AvatarOwner, options?: ImageOptions): string;
  /** With no hash, the default avatar of an account with no discriminator. Most bots have one. */
  avatar(userId: string, hash: string | null | undefined, options?: ImageOptions): string;
  /** `discriminator` matters only for bots and old accounts, where it is not `"0"`. */
  defaultAvatar(userId: string, discriminator?: string): string;
  avatarDecoration(asset: string): string;
  /** A user's or a guild's. */
  banner: Image;
  memberAvatar: MemberImage;
  memberBanner: MemberImage;
  guildIcon: Image;
  guildSplash: Image;
  guildDiscoverySplash: Image;
  guildTagBadge: Image;
  roleIcon: Image;
  eventCover: Image;
  /** An application's icon or cover. */
  applicationIcon: Image;
  applicationAsset: Image;
  teamIcon: Image;
  emoji(emojiId: string, options?: ImageOptions): string;
  /** `formatType` is the sticker's `format_type`. Default 1, PNG. */
  sticker(stickerId: string, formatType?: number | null): string;
  stickerPackBanner(assetId: string, options?: ImageOptions): string;
  sound(soundId: string): string;
}

const CDN = "https://cdn.discordapp.com";
/** GIF stickers are not on the CDN. */
const MEDIA = "https://media.discordapp.net";
const STICKER_PACKS_APPLICATION = "710982414301790216";
const LOTTIE = 3;
const GIF = 4;

/** URLs of Discord's images and sounds. Nothing is fetched. */
export const cdn: Cdn = {
  avatar: (user: AvatarOwner | string, second?: unknown, third?: ImageOptions) =>
    typeof user === "object" && user !== null
      ? avatarOf(user, second as ImageOptions | undefined)
      : avatarOf({ id: user, avatar: second as AvatarOwner["avatar"] }, third),
  defaultAvatar(id, discriminator) {
    if (!SNOWFLAKE.test(id)) throw new ArgumentError("userId", "must be 1 to 20 digits");
    const index = Number(discriminator) ? Number(discriminator) % 5 : (BigInt(id) >> 22n) % 6n;
    return `${CDN}/embed/avatars/${index}.png`;
  },
  avatarDecoration: (asset) => image(["avatar-decoration-presets", asset], { format: "png" }),
  banner: (id, hash, options) => image(["banners", id, hash], options),
  memberAvatar: (guildId, id, hash, options) =>
    image(["guilds", guildId, "users", id, "avatars", hash], options),
  memberBanner: (guildId, id, hash, options) =>
    image(["guilds", guildId, "users", id, "banners", hash], options),
  guildIcon: (id, hash, options) => image(["icons", id, hash], options),
  guildSplash: (id, hash, options) => image(["splashes", id, hash], options),
  guildDiscoverySplash: (id, hash, options) => image(["discovery-splashes", id, hash], options),
  guildTagBadge: (id, hash, options) => image(["guild-tag-badges", id, hash], options),
  roleIcon: (id, hash, options) => image(["role-icons", id, hash], options),
  eventCover: (id, hash, options) => image(["guild-events", id, hash], options),
  applicationIcon: (id, hash, options) => image(["app-icons", id, hash], options),
  applicationAsset: (id, assetId, options) => image(["app-assets", id, assetId], options),
  teamIcon: (id, hash, options) => image(["team-icons", id, hash], options),
  emoji: (id, options) => image(["emojis", id], options),
  sticker(id, formatType) {
    const path = pathOf(["stickers", id]);
    if (formatType === GIF) return `${MEDIA}/${path}.gif`;
    return `${CDN}/${path}.${formatType === LOTTIE ? "json" : "png"}`;
  },
  stickerPackBanner: (assetId, options) =>
    image(["app-assets", STICKER_PACKS_APPLICATION, "store", assetId], options),
  sound: (id) => `${CDN}/${pathOf(["soundboard-sounds", id])}`,
};

function avatarOf({ id, avatar, discriminator }: AvatarOwner, options?: ImageOptions): string {
  return avatar ? image(["avatars", id, avatar], options) : cdn.defaultAvatar(id, discriminator);
}

function image(segments: readonly string[], options: ImageOptions = {}): string {
  const path = pathOf(segments);
  const { format = "webp", size, animated = segments.at(-1)?.startsWith("a_") } = options;
  const query: string[] = [];
  if (size !== undefined) {
    if (!(size >= 16 && size <= 4096 && Number.isInteger(Math.log2(size)))) {
      throw new ArgumentError("size", "must be a power of two from 16 to 4096");
    }
    query.push(`size=${size}`);
  }
  if (animated && format === "webp") query.push("animated=true");
  return `${CDN}/${path}.${encodeText(format)}${query.length > 0 ? "?" : ""}${query.join("&")}`;
}

function pathOf(segments: readonly string[]): string {
  if (segments.every((segment) => typeof segment === "string" && isSafeSegment(segment))) {
    return segments.map(encodeText).join("/");
  }
  throw new ArgumentError("id or hash", "must be a string, not empty and with no slash");
}
