import type { Client } from "../../../generated/index.ts";
import { ArgumentError, RoutecordError } from "../../errors/errors.ts";
import type { PermissionName } from "../core/compute.ts";
import { deniedCall, type DeniedCall } from "./denied-call.ts";
import { judge, type Finding } from "./judge.ts";
import { fieldsOf, type Objects, type Read } from "./scene.ts";

export interface Denial {
  /** The keys of `Permission` that the bot lacks. Empty for another cause, such as its rank. */
  readonly missing: PermissionName[];
  /** Why, as in `Send Messages is denied to @everyone in #news`. It holds names that users chose. */
  readonly message: string;
  /** False when the cause could not be told. The message then says why not. */
  readonly known: boolean;
}

export interface ExplainOptions {
  /** Ends the reads, and rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

const MISSING_ACCESS = 50001;
const MISSING_PERMISSIONS = 50013;
const TWO_FACTOR_REQUIRED = 60003;

type Reader = (discord: Client, ids: [string, string], options: ExplainOptions) => Promise<unknown>;

const READERS: Record<keyof Objects, Reader> = {
  guild: (discord, [id], options) => discord.guilds.get(id, options),
  member: (discord, ids, options) => discord.members.get(...ids, options),
  channel: (discord, [id], options) => discord.channels.get(id, options),
  channels: (discord, [id], options) => discord.channels.list(id, options),
  voiceState: (discord, [id], options) => discord.voice.getCurrentState(id, options),
  message: (discord, ids, options) => discord.messages.get(...ids, options),
  emoji: (discord, ids, options) => discord.emojis.get(...ids, options),
  sticker: (discord, ids, options) => discord.stickers.getForGuild(...ids, options),
  sound: (discord, ids, options) => discord.soundboard.get(...ids, options),
  scheduledEvent: (discord, ids, options) => discord.scheduledEvents.get(...ids, options),
  invite: (discord, [code], options) => discord.invites.get(code, options),
  webhook: (discord, [id], options) => discord.webhooks.get(id, options),
};

/**
 * Says why Discord refused a call, from a few reads of how things are now. It takes routecord's
 * error or discord.js's. Any other error, and a read that fails, gives `known: false`.
 */
export async function explainDenial(
  discord: Client,
  error: unknown,
  { signal }: ExplainOptions = {},
): Promise<Denial> {
  if (typeof discord?.users?.getCurrent !== "function") {
    throw new ArgumentError("discord", "must be what createClient or attach returned");
  }
  const { code } = fieldsOf(error);
  if (code === TWO_FACTOR_REQUIRED) {
    const message = "the guild requires two-factor authentication of the bot's owner";
    return { missing: [], message, known: true };
  }
  const call = await deniedCall(error);
  const codes = [MISSING_ACCESS, MISSING_PERMISSIONS];
  for (const rule of call?.entry.rules ?? []) codes.push(rule.code ?? MISSING_PERMISSIONS);
  if (!codes.includes(code as number)) return cannotTell("the error is not about permissions");
  if (!call) return cannotTell("the permissions that this route needs are not known");

  let findings: Finding[] | undefined;
  try {
    findings = await findingsNow(discord, call, { signal });
  } catch (thrown) {
    signal?.throwIfAborted();
    if (!(thrown instanceof RoutecordError)) throw thrown;
    return cannotTell(`reading the guild failed (${thrown.message})`);
  }
  return findings
    ? denialOf(findings, call)
    : cannotTell("the call was in a DM, or its guild could not be found");
}

async function findingsNow(
  discord: Client,
  call: DeniedCall,
  options: ExplainOptions,
): Promise<Finding[] | undefined> {
  const reads = new Map<string, Promise<unknown>>();
  const read = ((kind, ...ids) =>
    reads.getOrInsertComputed([kind, ...ids].join(), () =>
      READERS[kind](discord, ids as [string, string], options).catch(absentOrHidden),
    )) as Read;
  const channelId = call.params["channel_id"];
  // The channel will be needed first, so it is read in the same round trip.
  const [bot] = await Promise.all([
    discord.users.getCurrent(options),
    channelId && read("channel", channelId),
  ]);
  const rules = call.entry.rules.filter(({ otherwise }) => !otherwise);
  return judge(rules, { ...call, botId: bot.id, nowMs: Date.now(), read });
}

function absentOrHidden(error: unknown): null | undefined {
  const { status } = fieldsOf(error);
  if (status === 404) return null;
  if (status === 403) return undefined;
  throw error;
}

function denialOf(findings: Finding[], { entry }: DeniedCall): Denial {
  const reasonsOf = (some: Finding[]): string =>
    [...new Set(some.map(({ reason }) => reason))].join("; ");
  const certain = findings.filter((finding) => finding.certain);
  if (certain.length > 0) {
    const missing = [...new Set(certain.flatMap((finding) => finding.missing))];
    return { missing, message: reasonsOf(certain), known: true };
  }
  if (findings.length > 0) return cannotTell(`it may be that ${reasonsOf(findings)}`);
  if (entry.unknown) return cannotTell("the permissions that this route needs are not known");
  const note = entry.note ? `. ${entry.note.replace(/\.$/, "")}` : "";
  return cannotTell(`the bot now has all that this call is known to need${note}`);
}

function cannotTell(why: string): Denial {
  return { missing: [], message: `cannot tell why: ${why}`, known: false };
}
