export { memoryStore } from "../limiter/memory-store.ts";
export type { Limits, Notice, Snapshot } from "../limiter/protocol.ts";
export type { Store } from "../limiter/store.ts";
export { cdn, type ImageOptions } from "./cdn.ts";
export type { BaseClient } from "./connection.ts";
export { type DataUri, dataUri } from "./data-uri.ts";
export type { Method, Route } from "./endpoint.ts";
export {
  ArgumentError,
  DiscordError,
  type FieldError,
  NetworkError,
  OutcomeUnknownError,
  RateLimitError,
  RefusedError,
  RoutecordError,
  TimeoutError,
} from "./errors.ts";
export type { ClientEvent } from "./events.ts";
export type { BearerAuth, CallOptions, ClientOptions, DefaultMentions } from "./options.ts";
export { snowflakeAt, snowflakeTime } from "./snowflake.ts";
export type { FileInput, NamedFile } from "./upload.ts";
export { parseWebhookUrl, type WebhookAddress } from "./webhook-url.ts";
