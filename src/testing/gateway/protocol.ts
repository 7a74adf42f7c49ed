// The numbers of events/gateway and topics/opcodes-and-status-codes in Discord's docs.

export const VERSION = 10;

export const OP = {
  dispatch: 0,
  heartbeat: 1,
  identify: 2,
  updatePresence: 3,
  updateVoiceState: 4,
  resume: 6,
  requestMembers: 8,
  invalidSession: 9,
  hello: 10,
  heartbeatAck: 11,
  requestSounds: 31,
  requestChannelInfo: 43,
};

export const CLOSE = {
  unknownError: 4000,
  unknownOpcode: 4001,
  decodeError: 4002,
  notAuthenticated: 4003,
  authenticationFailed: 4004,
  alreadyAuthenticated: 4005,
  invalidSeq: 4007,
  rateLimited: 4008,
  invalidShard: 4010,
  shardingRequired: 4011,
  invalidVersion: 4012,
  invalidIntents: 4013,
  disallowedIntents: 4014,
};

/** A bot that closes with one of these has ended its session. */
export const LOGGED_OUT = new Set([1000, 1001]);

export function isCloseCode(code: number): boolean {
  return LOGGED_OUT.has(code) || (Number.isInteger(code) && code >= 4000 && code < 5000);
}

/** Whether Discord's docs tell a bot not to reconnect after this close code. */
export function isFinal(code: number): boolean {
  return (
    code === CLOSE.authenticationFailed ||
    (code >= CLOSE.invalidShard && code <= CLOSE.disallowedIntents)
  );
}

export const INTENT = {
  guilds: 1 << 0,
  members: 1 << 1,
  moderation: 1 << 2,
  expressions: 1 << 3,
  webhooks: 1 << 5,
  invites: 1 << 6,
  presences: 1 << 8,
  guildMessages: 1 << 9,
  guildReactions: 1 << 10,
  directMessages: 1 << 12,
  directReactions: 1 << 13,
  messageContent: 1 << 15,
  scheduledEvents: 1 << 16,
  guildPolls: 1 << 24,
  directPolls: 1 << 25,
};

/** Bits 0 to 16, the two of auto moderation and the two of polls. */
export const ALL_INTENTS = (2 ** 17 - 1) | (3 << 20) | (3 << 24);

/** Thrown to close the connection in hand. */
export class Violation extends Error {
  readonly code: number;

  constructor(code: number, reason: string) {
    super(reason);
    this.code = code;
  }
}

/** For what Discord speaks and the fake does not. Libraries reconnect in silence, so it warns too. */
export function unsupported(code: number, reason: string): Violation {
  process.emitWarning(reason, { code: "ROUTECORD_GATEWAY_UNSUPPORTED" });
  return new Violation(code, reason);
}
