import type { Call } from "../api/call.ts";
import type { Catalog } from "../api/catalog.ts";
import { isThreadType } from "../api/constants.ts";
import { textOf, type Fields } from "../api/fields.ts";
import { Samples } from "../api/samples.ts";
import { snowflakes } from "../api/snowflakes.ts";
import { Credentials } from "./credentials.ts";
import { Interactions } from "./interactions.ts";
import { Messages } from "./messages.ts";
import { RESOURCES } from "./resources.ts";
import { Store, type Kind, type StoreSetting } from "./store.ts";

/** All that the fake remembers. */
export class World {
  readonly nextId: () => string;
  readonly botId: string;
  readonly gatewayUrl: string;
  readonly samples: Samples;
  readonly store: Store;
  readonly credentials: Credentials;
  readonly messages: Messages;
  readonly interactions: Interactions;

  constructor(
    catalog: Catalog,
    origin: string,
    now: () => number,
    memory: Pick<StoreSetting, "enabled" | "strict" | "checksPermissions">,
    lastBotId?: string,
  ) {
    this.nextId = snowflakes(now);
    // Drawn in any case, so that on a stopped clock nothing else gets the bot's id.
    const firstId = this.nextId();
    this.botId = lastBotId ?? firstId;
    this.gatewayUrl = origin.replace("http", "ws");
    this.samples = new Samples(catalog.schemas.types, this.nextId, now);
    const { nextId, botId, samples } = this;
    this.store = new Store({ resources: RESOURCES, samples, ...memory, botId, nextId, now });
    this.store.put(this.store.build("user", [botId], {}));
    this.credentials = new Credentials(this.store);
    this.messages = new Messages(this.store, origin);
    this.interactions = new Interactions({ ...memory, botId, nextId, now });
  }

  /** What Discord would send for these ids, made up if they were never seen. */
  ensure(kind: Kind, ...ids: string[]): Fields {
    return this.store.view(this.store.get(kind, ids));
  }

  isThread(channelId: string): boolean {
    return isThreadType(this.store.find("channel", [channelId])?.value.type);
  }

  /** Where a call with a webhook's or an interaction's token posts. */
  webhookChannel({ webhook_id: id, webhook_token: token }: Call["params"]): string | undefined {
    if (id === undefined || token === undefined) return undefined;
    const stored = textOf(this.store.find("webhook", [id])?.value.channel_id);
    return this.interactions.get(token)?.channelId ?? (stored || id);
  }

  /** The channel that a call acts in, by whichever route it came. */
  channelOf({ params, query }: Call): string | undefined {
    return params.channel_id ?? (textOf(query.thread_id) || this.webhookChannel(params));
  }
}
