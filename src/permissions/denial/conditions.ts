// Whether a rule applies. Each answer is undefined where what it needs cannot be known.
import { ChannelTypes, MessageFlags } from "../../../generated/values/constants.ts";
import type { Condition, PermissionRule } from "../../routing/permission-rules.ts";
import { isThread, isVoice } from "../core/channel-kinds.ts";
import {
  fieldsOf,
  isOthers,
  listOf,
  targetOf,
  type Fields,
  type Place,
  type Scene,
} from "./scene.ts";

type Answer = boolean | undefined;
type Test = (scene: Scene, place: Place) => Answer | Promise<Answer>;

const FORWARD = 1;
const ADMINISTRATORS_FEATURES = ["COMMUNITY", "DISCOVERABLE"];

const ofType =
  (...types: number[]): Test =>
  (_, { channel }) =>
    !!channel && types.includes(channel.type);

const ofBody =
  (test: (body: Fields, scene: Scene, place: Place) => boolean): Test =>
  (scene, place) =>
    scene.bodies?.some((body) => test(body, scene, place));

const TESTS: Record<Condition, Test> = {
  inChannel: (_, { channel, hidden }) => !!(channel ?? hidden),
  thread: (_, { channel }) => !!channel && isThread(channel),
  privateThread: ofType(ChannelTypes.PrivateThread),
  locked: (_, { channel }) => !!fieldsOf(fieldsOf(channel)["thread_metadata"])["locked"],
  voice: (_, { channel }) => !!channel && isVoice(channel),
  stage: ofType(ChannelTypes.GuildStageVoice),
  forum: ofType(ChannelTypes.GuildForum, ChannelTypes.GuildMedia),
  others: isOthers,
  reply: ofBody(({ message_reference: to }) => !!to && fieldsOf(to)["type"] !== FORWARD),
  voiceMessage: ofBody(({ flags }) => !!(Number(flags) & MessageFlags.IsVoiceMessage)),
  async newReaction(scene) {
    const message = await targetOf(scene);
    if (!message) return undefined;
    const wanted = plainEmoji(scene.params["emoji_name"]?.split(":").at(-1));
    return !listOf(message["reactions"]).some((reaction) => {
      const { id, name } = fieldsOf(fieldsOf(reaction)["emoji"]);
      return plainEmoji(id ?? name) === wanted;
    });
  },
  // A thread whose type is left out is private.
  newPrivateThread: (scene, { channel }) =>
    channel?.type === ChannelTypes.GuildText &&
    scene.bodies?.some(
      ({ type }) => (type ?? ChannelTypes.PrivateThread) === ChannelTypes.PrivateThread,
    ),
  newCategory: ofBody((item) => item["parent_id"] !== undefined),
  externalSound: ofBody((body, { guild }) => (body["source_guild_id"] ?? guild.id) !== guild.id),
  async disconnected({ read, guild }, { channel }) {
    const state = await read("voiceState", guild.id);
    return state === undefined ? undefined : state?.["channel_id"] !== channel?.id;
  },
  community: ofBody(
    ({ features }, { guild }) =>
      Array.isArray(features) &&
      ADMINISTRATORS_FEATURES.some(
        (name) => features.includes(name) !== !!guild.features?.includes(name),
      ),
  ),
};

/** A heart is the same emoji with or without its variation selector. */
function plainEmoji(emoji: unknown): string {
  return String(emoji).replaceAll("\ufe0f", "");
}

/** The conditions that cost no read. */
export function fitsCall(rule: PermissionRule, { bodies, hasFiles, guild }: Scene): Answer {
  const { sets, with: filled, equals, feature, noFeature } = rule;
  const inBody = (fields: readonly string[], test: (value: unknown) => boolean): Answer =>
    (hasFiles && fields.includes("files")) ||
    bodies?.some((body) => fields.some((path) => test(valueAt(body, path))));
  return allOf([
    !sets || inBody(sets, (value) => value !== undefined),
    !filled || inBody(filled, (value) => (Array.isArray(value) ? value.length > 0 : !!value)),
    ...Object.entries(equals ?? {}).map(([field, given]) =>
      inBody([field], (value) => value === given),
    ),
    !feature || !!guild.features?.includes(feature),
    !noFeature || !guild.features?.includes(noFeature),
  ]);
}

export async function fitsPlace(rule: PermissionRule, scene: Scene, place: Place): Promise<Answer> {
  const answers: Answer[] = [];
  for (const [names, wanted] of [
    [rule.unless, false],
    [rule.when, true],
  ] as const) {
    for (const name of names ?? []) {
      const answer = await TESTS[name](scene, place);
      if (answer === !wanted) return false;
      answers.push(answer === undefined ? undefined : true);
    }
  }
  return allOf(answers);
}

function allOf(answers: readonly Answer[]): Answer {
  return !answers.includes(false) && (answers.includes(undefined) ? undefined : true);
}

function valueAt(body: Fields, path: string): unknown {
  return path.split(".").reduce<unknown>((outer, name) => fieldsOf(outer)[name], body);
}
