export { purge, type PurgeOptions } from "./purge.ts";
export { splitMessage, type SplitOptions } from "./split-message.ts";
export { IncompleteStreamError, streamMessage, type StreamOptions } from "./stream-message.ts";
export type { StreamTarget } from "./stream-target.ts";
export type { TextSource } from "./text-source.ts";
export { withTyping } from "./with-typing.ts";
