import type { ClientOptions } from "../client/calls/options.ts";
import type { ClientContext } from "../client/requests/build-request.ts";
import type { Failure } from "./errors.ts";
import type { Library, RestManager } from "./rest-manager.ts";
import type { TokenFollower } from "./token.ts";
import type { WaitReporter } from "./wait-reporter.ts";

/** The options of `createClient`, without those that the `REST` already has. */
export type AttachOptions = Omit<ClientOptions, "token" | "baseUrl" | "dispatcher" | "fetch">;

/** What the bot's calls and the typed calls on one `REST` have in common. */
export interface Attachment {
  readonly rest: RestManager;
  readonly library: Library;
  readonly options: AttachOptions;
  readonly client: ClientContext;
  readonly token: TokenFollower;
  readonly waits: WaitReporter;
  lastFailure: Failure | undefined;
}
