// The numbers of Discord's that the fake acts on.

export const CHANNEL = {
  text: 0,
  dm: 1,
  category: 4,
  announcement: 5,
  announcementThread: 10,
  publicThread: 11,
  privateThread: 12,
  forum: 15,
  media: 16,
};

export const MESSAGE_FLAG = {
  crossposted: 1,
  ephemeral: 1 << 6,
  loading: 1 << 7,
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

export const DAY_MS = 86_400_000;

export function isThreadType(type: unknown): boolean {
  const { announcementThread, publicThread, privateThread } = CHANNEL;
  return type === announcementThread || type === publicThread || type === privateThread;
}

/** These channels hold threads, and no messages of their own. */
export function isForumType(type: unknown): boolean {
  return type === CHANNEL.forum || type === CHANNEL.media;
}
