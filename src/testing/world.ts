import { content, empty, json, type Answer } from "./answer.ts";
import type { Call } from "./call.ts";
import type { Catalog, KnownRoute } from "./catalog.ts";
import { Credentials, INTERACTION_PREFIX } from "./credentials.ts";
import { Messages } from "./messages.ts";
import { isFields, Samples, type KnownIds } from "./samples.ts";
import { snowflakes } from "./snowflakes.ts";

export interface Interaction {
  id: string;
  token: string;
  applicationId: string;
  /** Where its answer and follow-ups are stored. */
  channelId: string;
}

/** One transparent pixel. */
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=",
  "base64",
);

/** What the fake remembers, and the answers that it makes up where it remembers nothing. */
export class World {
  readonly credentials = new Credentials();
  readonly messages: Messages;
  readonly nextId: () => string;
  readonly botId: string;
  readonly store: boolean;
  /** By token. */
  readonly interactions = new Map<
    string,
    { channelId: string; acknowledged?: boolean; originalId?: string }
  >();
  readonly webhookChannels = new Map<string, string>();
  readonly threads = new Set<string>();
  readonly #samples: Samples;

  constructor(catalog: Catalog, origin: string, now: () => number, store: boolean) {
    this.store = store;
    this.nextId = snowflakes(now);
    this.botId = this.nextId();
    this.#samples = new Samples(catalog.schemas.types, this.nextId, now);
    const shape = catalog.select("GET /channels/{}/messages/{}").route.operation.result!;
    const { nextId, botId } = this;
    this.messages = new Messages({ shape, samples: this.#samples, nextId, origin, botId, store });
  }

  createInteraction(channelId = this.nextId()): Interaction {
    const id = this.nextId();
    const token = Buffer.from(`interaction:${id}`).toString("base64url");
    this.interactions.set(token, { channelId });
    return { id, token, applicationId: this.botId, channelId };
  }

  isThread(channelId: string): boolean {
    return this.threads.has(channelId);
  }

  isInteraction({ webhook_token: token, interaction_token }: Call["params"]): boolean {
    if (token === undefined) return interaction_token !== undefined;
    return token.startsWith(INTERACTION_PREFIX) || this.interactions.has(token);
  }

  /** A webhook that was not created here posts to a channel with its own id. */
  webhookChannel({ webhook_id: id, webhook_token: token }: Call["params"]): string | undefined {
    if (id === undefined || token === undefined) return undefined;
    return this.interactions.get(token)?.channelId ?? this.webhookChannels.get(id) ?? id;
  }

  /** The route's result, with `given` in it and the ids of the path. */
  result(route: KnownRoute, call: Call, given: unknown): unknown {
    const { result, params } = route.operation;
    if (!result) return given;
    const ids: KnownIds = { application: this.botId };
    if (route.path.includes("/@me")) ids.user = this.botId;
    params.forEach(({ shape }, position) => {
      const value = call.params[route.placeholders[position]!.name]!;
      if (shape.kind === "id" && shape.of && /^\d+$/.test(value)) ids[shape.of] = value;
    });
    const echo = (item: unknown): unknown => (isFields(item) ? { ...call.params, ...item } : item);
    return this.#samples.fill(result, Array.isArray(given) ? given.map(echo) : echo(given), ids);
  }

  /** The answer of a route with no behaviour of its own. */
  sample(route: KnownRoute, call: Call): Answer {
    const { result, resultOptional, wire } = route.operation;
    if (wire?.result === "bytes") return content("image/png", PNG);
    if (wire?.result === "text") {
      const isSlack = route.method === "POST";
      return isSlack
        ? content("text/plain", "ok")
        : content("text/csv", `user_id\n${this.botId}\n`);
    }
    if (!result || (typeof resultOptional === "object" && !call.query[resultOptional.unless])) {
      return empty();
    }
    const { body, query } = call;
    // A list has one item, and nothing beyond it, so that paging ends.
    const items = (query.before ?? (Number(query.after) || query.offset)) ? [] : [{}];
    const shape = this.#samples.resolve(result);
    if (shape.kind === "array") {
      return json(this.result(route, call, Array.isArray(body) ? body : items));
    }
    const { items: field, by } = wire?.paging ?? {};
    if (!field) return json(this.result(route, call, isFields(body) ? body : {}));
    // A thread is not the path's channel, and message search wraps each result in an array.
    const thread = { id: this.nextId(), parent_id: call.params.channel_id };
    const page = items.map((item) => ({ threads: thread, messages: [item] })[field] ?? item);
    const total = by?.[0] === "offset" ? { total_results: 1 } : {};
    return json(this.result(route, call, { [field]: page, ...total }));
  }
}
