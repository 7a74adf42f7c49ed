// The numbers of Discord's that the fake acts on.

export const CHANNEL = {
  text: 0,
  dm: 1,
  voice: 2,
  category: 4,
  announcement: 5,
  announcementThread: 10,
  publicThread: 11,
  privateThread: 12,
  stage: 13,
  forum: 15,
  media: 16,
};

export const MESSAGE = {
  plain: 0,
  pinNotice: 6,
  threadNotice: 18,
  reply: 19,
  chatCommand: 20,
  threadStarter: 21,
  menuCommand: 23,
  pollResult: 46,
};

/** The type of a message reference that is no reply. */
export const FORWARD = 1;

export const MESSAGE_FLAG = {
  crossposted: 1,
  suppressEmbeds: 1 << 2,
  hasThread: 1 << 5,
  ephemeral: 1 << 6,
  loading: 1 << 7,
  hasSnapshot: 1 << 14,
  componentsV2: 1 << 15,
};

export const COMMAND = { chatInput: 1, user: 2, message: 3, entryPoint: 4 };

export const INTERACTION = { ping: 1, command: 2, component: 3, autocomplete: 4, modalSubmit: 5 };

export const CALLBACK = {
  pong: 1,
  message: 4,
  deferredMessage: 5,
  deferredUpdate: 6,
  update: 7,
  autocomplete: 8,
  modal: 9,
};

export const EVENT = { stage: 1, voice: 2, external: 3 };

export const EVENT_STATUS = { scheduled: 1, active: 2, completed: 3, canceled: 4 };

export const DAY_MS = 86_400_000;

export function isThreadType(type: unknown): boolean {
  const { announcementThread, publicThread, privateThread } = CHANNEL;
  return type === announcementThread || type === publicThread || type === privateThread;
}

/** These channels hold threads, and no messages of their own. */
export function isForumType(type: unknown): boolean {
  return type === CHANNEL.forum || type === CHANNEL.media;
}

/** Discord writes these messages itself. */
export function isSystemType(type: unknown): boolean {
  const { plain, reply, chatCommand, menuCommand } = MESSAGE;
  return type !== plain && type !== reply && type !== chatCommand && type !== menuCommand;
}
