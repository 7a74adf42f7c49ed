import type { IncomingMessage } from "node:http";
import { configureBaseUrl, resetBaseUrl } from "../limiter/base-urls.ts";
import { failure, type DiscordFailure } from "./api/answer.ts";
import type { Call } from "./api/call.ts";
import { selects } from "./api/catalog.ts";
import type { Fields } from "./api/fields.ts";
import { FAULT_KINDS, type Fault, type Latency } from "./api/network.ts";
import { requireOneOf, requirePositive } from "./api/settings.ts";
import type { Endpoint } from "./deliveries/endpoint.ts";
import { createSigner } from "./deliveries/signer.ts";
import { createUser, type FakeUser, type InteractOptions } from "./fake-user.ts";
import type { CallTo, Handler, Member, Message, Sketch, Target } from "./functions.ts";
import { Gateway } from "./gateway/gateway.ts";
import { isCloseCode } from "./gateway/protocol.ts";
import { Activity, type IdleOptions } from "./idle.ts";
import type { HiddenLimit, Limit } from "./limits/figures.ts";
import type { Block } from "./limits/limits.ts";
import { listen } from "./listener.ts";
import type { Frequency } from "./rules.ts";
import {
  addGuild,
  addMember,
  addMessage,
  addReaction,
  addVote,
  type GuildSeed,
  type SeededGuild,
} from "./seeding.ts";
import { Service, type FakeOptions, type Stats } from "./service.ts";
import type { Interaction } from "./store/interactions.ts";
import type { Store } from "./store/store.ts";
import { transcriptOf } from "./transcript.ts";

export interface FakeDiscord {
  /** For `createClient({ baseUrl })`. It ends in `/api/v10`. */
  readonly baseUrl: string;
  readonly origin: string;
  /** The id of the bot's user, and of its application. */
  readonly botId: string;
  /** Any token works, but this one holds `botId`, which some libraries read from it. */
  readonly token: string;
  /** The application's, for `verifyInteraction`. It outlasts `reset()`. */
  readonly publicKey: string;
  /** Every request, in order of arrival. */
  readonly calls: readonly Call[];
  readonly stats: Readonly<Stats>;

  /** The requests to one function, refused ones included. */
  callsTo<Name extends Target>(name: Name): CallTo<Name>[];
  /** Answers in the fake's place, once limits let the call through. Returns the undo. */
  on<Name extends Target>(name: Name, handler: Handler<Name>, frequency?: Frequency): () => void;
  /** Answers with a Discord error. Returns the undo. */
  fail(name: Target, error: DiscordFailure, frequency?: Frequency): () => void;

  /** A channel's messages, oldest first, with the ephemeral ones that no call can list. */
  messages(channelId: string): Message[];
  /** A channel's conversation as plain text, with no ids or times, for a snapshot. */
  transcript(channelId: string): string;
  /** Resolves once the bot has had every event and its calls have died down. */
  idle(options?: IdleOptions): Promise<void>;
  /** Stores a message as if someone had posted it. Its `id` and `timestamp` follow each other. */
  addMessage(channelId: string, fields?: Sketch<Message>): Message;
  /** Stores a guild with these members, roles and channels. The bot is a member too. */
  addGuild(seed?: GuildSeed): SeededGuild;
  /** Stores a member as if they had joined. */
  addMember(guildId: string, fields?: Sketch<Member>): Member;
  /** Stores a user's reaction to a stored message. A custom emoji is `name:id`. */
  addReaction(messageId: string, emoji: string, userId: string): void;
  /** Stores a user's vote in an open poll. Answers are numbered from 1. */
  addVote(messageId: string, answerId: number, userId: string): void;
  /** An interaction for the bot to answer within 3 s, in this channel or a new one. */
  createInteraction(channelId?: string): Interaction;
  /** A user, whose interactions go over the `"gateway"`, or are signed and sent to an endpoint. */
  interact(endpoint: Endpoint, options?: InteractOptions): FakeUser;
  /** A new snowflake. */
  id(): string;
  /** From now on this bot, bearer, webhook or interaction token gets a 401. Returns the undo. */
  revoke(token: string): () => void;

  /** Sets how a route and its family count. Their counters start afresh. */
  setLimit(name: Target, limit: Limit): void;
  /** Sets or lifts a limit that headers do not show. On `channels.update` it counts renames. */
  setHiddenLimit(name: Target, limit: HiddenLimit | false): void;
  /** Cloudflare answers everything, or one route, with a 429 that has no rate-limit headers. */
  block(block: Block & { on?: Target }): void;
  setLatency(latency: Latency | undefined): void;
  /** Breaks calls to every route, or to one. Returns the undo. */
  addFault(fault: Fault & Frequency & { on?: Target }): () => void;
  /** Drops every connection and refuses new ones, in real time. Resolves when it is over. */
  refuseConnections(outage: { forMs: number }): Promise<void>;
  /** Drops the gateway's connections, or closes them with a code. The bot may then resume. */
  disconnect(options?: { shard?: number; code?: number }): void;
  /** Sends Invalid Session. The bot has to identify again, unless it is `resumable`. */
  invalidateSession(options?: { shard?: number; resumable?: boolean }): void;

  /** Forgets everything, and so does this process's limiter. A bot stays logged in, with no guilds. */
  reset(): void;
  /** Drops every connection. Rejects with the first error that a handler threw, if one did. */
  close(): Promise<void>;
  /** Closes it, for `await using`. */
  [Symbol.asyncDispose](): Promise<void>;
}

/** No header can lift a client's global limit, so the fake tells this process's limiter. */
const LIFTED = { globalPerSecond: 1_000_000 };

/** Starts a stand-in for Discord's REST API and gateway on a loopback port. */
export async function createFakeDiscord(options: FakeOptions = {}): Promise<FakeDiscord> {
  const listener = await listen(options.port);
  const { server, origin } = listener;

  let thrown: { error: unknown } | undefined;
  const onError = (error: unknown): void => void (thrown ??= { error });
  let service: Service;
  try {
    service = new Service(options, origin, onError);
  } catch (error) {
    server.close();
    throw error;
  }
  const activity = new Activity();
  const gateway = new Gateway({
    world: service.world,
    now: options.limits === false ? undefined : service.now,
    onError,
    onTraffic: () => activity.note("the gateway"),
  });
  server.on("upgrade", (request, socket, head) => gateway.upgrade(request, socket, head));
  server.on("request", async (request, response) => {
    activity.opened(response, () => routeNameOf(request));
    try {
      const exchange = await service.serve(request, response);
      if (exchange) activity.answered(exchange);
    } catch (error) {
      // A caller that hangs up in mid-upload is no fault of the fake's.
      if (!request.errored) onError(error);
      response.destroy();
    }
  });

  function routeNameOf({ method = "", url = "" }: IncomingMessage): string {
    const path = url.replace(/^\/api(\/v\d+)?|\?.*/g, "");
    return service.catalog.match(method, path)?.route.operation.name ?? `A ${method} request`;
  }

  function messagesIn(channelId: string): Fields[] {
    const { store } = service.world;
    return [...store.list("message", channelId), ...store.list("message", `${channelId} ephemeral`)]
      .sort((a, b) => Number(BigInt(a.ids[0]!) - BigInt(b.ids[0]!)))
      .map((row) => store.view(row));
  }

  const baseUrl = `${origin}/api/v10`;
  // The port may have been another fake's, whose limits this process has learnt.
  resetBaseUrl(baseUrl);
  configureBaseUrl(baseUrl, options.limits === false ? LIFTED : undefined);

  const signer = createSigner();
  const select = (name: Target | undefined) => name && service.catalog.select(name);
  const routeOf = (name: Target) => service.catalog.select(name).route;
  const asAction =
    <Args extends unknown[], Result>(seed: (store: Store, ...args: Args) => Result) =>
    (...args: Args): Result => {
      const { store } = service.world;
      return store.changes.action(() => seed(store, ...args));
    };

  async function close(): Promise<void> {
    configureBaseUrl(baseUrl, undefined);
    await gateway.close();
    await listener.close();
    if (thrown) throw thrown.error;
  }

  return {
    baseUrl,
    origin,
    get botId() {
      return service.world.botId;
    },
    token: `${Buffer.from(service.world.botId).toString("base64url")}.fake.token`,
    publicKey: signer.publicKey,
    get calls() {
      return service.calls;
    },
    get stats() {
      return service.stats;
    },

    callsTo<Name extends Target>(name: Name) {
      const selection = service.catalog.select(name);
      return service.calls.filter((call) => selects(selection, call)) as CallTo<Name>[];
    },
    on: (name, handler, frequency = {}) =>
      service.overrides.add(select(name), handler as (call: Call) => unknown, frequency),
    fail(name, error, frequency = {}) {
      const { status, headers, body } = failure(error);
      const respond = () => new Response(body, { status, headers });
      return service.overrides.add(select(name), respond, frequency);
    },

    messages: (channelId) => messagesIn(channelId) as unknown as Message[],
    transcript: (channelId) => transcriptOf(service.world.store, channelId, messagesIn(channelId)),
    idle(setting) {
      // A test may have moved the clock past the end of a poll.
      service.world.store.catchUp();
      return activity.idle(gateway, setting);
    },
    addMessage: asAction(addMessage),
    addGuild: asAction(addGuild),
    addMember: asAction(addMember),
    addReaction: asAction(addReaction),
    addVote: asAction(addVote),
    createInteraction: (channelId) => service.world.interactions.create({ channelId }),
    interact: (endpoint, setting) =>
      createUser({ current: () => service, signer, gateway }, endpoint, setting),
    id: () => service.world.nextId(),
    revoke(token) {
      const { revoked } = service.world.credentials;
      revoked.add(token);
      return () => void revoked.delete(token);
    },

    setLimit: (name, limit) => service.limits.setLimit(routeOf(name), limit),
    setHiddenLimit: (name, limit) => service.limits.setHiddenLimit(routeOf(name), limit),
    block: (block) => service.limits.block(select(block.on)?.route, block, service.now()),
    setLatency: (latency) => void (service.latency = latency),
    addFault(fault) {
      requireOneOf("kind", fault.kind, FAULT_KINDS);
      if (fault.kind === "slow") requirePositive({ delayMs: fault.delayMs! });
      return service.faults.add(select(fault.on), fault, fault);
    },
    refuseConnections({ forMs }) {
      requirePositive({ forMs });
      gateway.disconnect();
      return listener.refuse(forMs);
    },
    disconnect({ shard, code } = {}) {
      if (code !== undefined && !isCloseCode(code)) {
        throw new RangeError(`code must be 1000, 1001 or from 4000 to 4999, not ${code}`);
      }
      gateway.requireLogin(shard);
      gateway.disconnect(shard, code);
    },
    invalidateSession({ shard, resumable = false } = {}) {
      gateway.requireLogin(shard);
      gateway.invalidate(shard, resumable);
    },

    reset() {
      listener.resume();
      resetBaseUrl(baseUrl);
      service = new Service(options, origin, onError, service.world.botId);
      gateway.moveTo(service.world);
      activity.forget();
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
