export { memoryStore } from "../limiter/memory-store.ts";
export type { Limits, Notice, Snapshot } from "../limiter/core/protocol/protocol.ts";
export type { Store } from "../limiter/store.ts";
export { cdn, type ImageOptions } from "../helpers/cdn.ts";
export type { Builder, WithBuilders } from "./types/body-types.ts";
export type { BaseClient } from "./create-client.ts";
export { type DataUri, dataUri } from "../helpers/data-uri.ts";
export type { Method, Route } from "../routing/endpoint.ts";
export {
  ArgumentError,
  DiscordError,
  type FieldError,
  IncompleteListError,
  NetworkError,
  OutcomeUnknownError,
  RateLimitError,
  RefusedError,
  RoutecordError,
  type RouteNeeds,
  TimeoutError,
} from "../errors/errors.ts";
export type { ClientEvent } from "./calls/events.ts";
export type { CallInfo, Middleware } from "./calls/middleware.ts";
export type {
  BearerAuth,
  CallOptions,
  ClientOptions,
  CloseOptions,
  DefaultMentions,
} from "./calls/options.ts";
export { snowflakeAt, snowflakeTime } from "../helpers/snowflake.ts";
export type { Timestamp } from "../helpers/timestamp.ts";
export type { FileInput, NamedFile } from "./uploads/upload.ts";
export { parseWebhookUrl, type WebhookAddress } from "../helpers/webhook-url.ts";
