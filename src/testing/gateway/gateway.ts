import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { WebSocket, WebSocketServer } from "ws";
import { fieldsOf, textOf } from "../api/fields.ts";
import type { World } from "../store/world.ts";
import { Connection, createSocketServer } from "./connection.ts";
import { reaches, type GatewayEvent } from "./event.ts";
import { eventsOf } from "./events.ts";
import { guildDelete } from "./guild-events.ts";
import { greeting, readIdentity, readToken } from "./handshake.ts";
import { MemberListLimit, PayloadLimit } from "./limits.ts";
import { decode, type Payload } from "./payload.ts";
import { CLOSE, isFinal, LOGGED_OUT, OP, Violation } from "./protocol.ts";
import { REQUESTS } from "./requests.ts";
import { Session } from "./session.ts";

const HEARTBEAT_MS = 41_250;

export interface GatewaySetting {
  world: World;
  /** The clock of the gateway's rate limits. Without it there are none. */
  now: (() => number) | undefined;
  onError: (error: unknown) => void;
  /** Called for all that is sent or received, except heartbeats. */
  onTraffic: () => void;
}

/** The bots that are connected, and their sessions. */
export class Gateway {
  readonly #setting: GatewaySetting;
  #world: World;
  #memberLists = new MemberListLimit();
  #server: WebSocketServer | undefined;
  /** Each has a session once it has identified or resumed. */
  readonly #connections = new Map<Connection, Session | undefined>();
  readonly #sessions = new Map<string, Session>();
  /** The shards that a test has cut off, and that have not come back. */
  readonly #awaited = new Set<number>();

  constructor(setting: GatewaySetting) {
    this.#setting = setting;
    this.#world = setting.world;
  }

  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const query = new URLSearchParams(request.url!.split("?")[1]);
    this.#server ??= createSocketServer();
    this.#server.handleUpgrade(request, socket, head, (opened) => this.#accept(opened, query));
  }

  /** Sends an event that no stored row stands for. Returns whether any bot is there to get it. */
  dispatch(event: GatewayEvent): boolean {
    this.#world.store.changes.flush();
    return this.#broadcast(event);
  }

  /** Bots stay logged in across a reset, and are removed from all their guilds. */
  moveTo(world: World): void {
    const { store } = this.#world;
    for (const { ids } of store.list("guild", "")) this.dispatch(guildDelete(ids[0]!));
    store.changes.listener = undefined;
    this.#world = world;
    this.#memberLists = new MemberListLimit();
    this.#awaited.clear();
    this.#listen();
  }

  /** Drops connections as a network does, or closes them with a code. Their sessions stay. */
  disconnect(shard?: number, code?: number): void {
    for (const [connection, session] of this.#connectionsOf(shard)) {
      if (session && connection.isOpen && (code === undefined || !isFinal(code))) {
        this.#awaited.add(session.identity.shard[0]);
      }
      if (code === undefined) connection.drop();
      else connection.close(code, "Closed by a test.");
    }
  }

  invalidate(shard: number | undefined, resumable: boolean): void {
    for (const [connection, session] of this.#connectionsOf(shard)) {
      if (!session || !connection.isOpen) continue;
      this.#awaited.add(session.identity.shard[0]);
      this.#detach(session);
      if (!resumable) this.#sessions.delete(session.id);
      connection.send(OP.invalidSession, resumable);
    }
  }

  /** A test that cuts off nobody would pass for the wrong reason. */
  requireLogin(shard?: number): void {
    if (this.#connectionsOf(shard).some(([connection, session]) => session && connection.isOpen))
      return;
    throw new Error(
      `No ${shard === undefined ? "bot" : `shard ${shard}`} is logged in to the gateway`,
    );
  }

  /** The shards that have to come back before the bot can have had every event. */
  awaited(): string[] {
    return [...this.#awaited].map((shard) => `shard ${shard} has not reconnected`);
  }

  /** The connections that have not yet had every event. */
  behind(): string[] {
    return [...this.#connections].flatMap(([connection, session]) => {
      if (!connection.isOpen) return [];
      if (!session) return "a connection has not identified";
      if (connection.confirmReceipt()) return [];
      return `shard ${session.identity.shard[0]} has not read its events`;
    });
  }

  /** With a code after which no library reconnects, so that a bot left logged in lets the process end. */
  async close(): Promise<void> {
    this.#awaited.clear();
    const connections = [...this.#connections.keys()];
    for (const each of connections) each.close(CLOSE.authenticationFailed, "The fake was closed.");
    await Promise.all(connections.map(({ closed }) => closed));
  }

  #connectionsOf(shard: number | undefined): [Connection, Session | undefined][] {
    return [...this.#connections].filter(
      ([, session]) => shard === undefined || session?.identity.shard[0] === shard,
    );
  }

  #accept(socket: WebSocket, query: URLSearchParams): void {
    const connection = new Connection(socket);
    const limit = new PayloadLimit();
    const { now, onTraffic } = this.#setting;
    this.#connections.set(connection, undefined);
    onTraffic();
    socket.on("message", (bytes: Buffer) =>
      this.#guard(connection, () => {
        if (now) limit.take(now());
        this.#receive(connection, decode(bytes));
      }),
    );
    socket.on("close", (code) => {
      const session = this.#connections.get(connection);
      if (session) this.#detach(session);
      if (session && LOGGED_OUT.has(code)) this.#sessions.delete(session.id);
      this.#connections.delete(connection);
    });
    this.#guard(connection, () => {
      connection.negotiate(query);
      connection.send(OP.hello, { heartbeat_interval: HEARTBEAT_MS });
    });
  }

  /** Whatever goes wrong ends this connection and no other. */
  #guard(connection: Connection, step: () => void): void {
    try {
      if (connection.isOpen) step();
    } catch (error) {
      if (error instanceof Violation) return connection.close(error.code, error.message);
      this.#setting.onError(error);
      connection.close(CLOSE.unknownError, "Unknown error.");
    }
  }

  #receive(connection: Connection, { op, d }: Payload): void {
    if (op === OP.heartbeat) return connection.send(OP.heartbeatAck, null);
    const { now, onTraffic } = this.#setting;
    const { store } = this.#world;
    onTraffic();
    store.catchUp();
    store.changes.flush();
    const session = this.#connections.get(connection);
    if (op === OP.identify || op === OP.resume) {
      if (session) throw new Violation(CLOSE.alreadyAuthenticated, "Already authenticated.");
      return op === OP.identify ? this.#identify(connection, d) : this.#resume(connection, d);
    }

    const request = REQUESTS.get(op);
    if (!request) throw new Violation(CLOSE.unknownOpcode, "Unknown opcode.");
    if (!session) throw new Violation(CLOSE.notAuthenticated, "Not authenticated.");
    const { identity } = session;
    const waitToList = (guildId: string): number =>
      now ? this.#memberLists.take(identity.token, guildId, now()) : 0;
    for (const event of request(fieldsOf(d), { store, identity, waitToList })) {
      session.dispatch(event);
    }
  }

  #identify(connection: Connection, d: unknown): void {
    const session = new Session(readIdentity(this.#world, d));
    const [ready, ...guilds] = greeting(this.#world, session.identity, session.id);
    // A shard that identifies again has given up the session that it left.
    for (const old of this.#sessions.values()) {
      if (!old.connection && isSameShard(old, session)) this.#sessions.delete(old.id);
    }
    this.#sessions.set(session.id, session);
    this.#attach(session, connection);
    this.#listen();
    session.dispatch(ready!);
    for (const event of guilds) if (reaches(event, session.identity)) session.dispatch(event);
  }

  #resume(connection: Connection, d: unknown): void {
    const token = readToken(this.#world, d);
    const { session_id, seq } = fieldsOf(d);
    const session = this.#sessions.get(textOf(session_id));
    if (session?.identity.token !== token) return connection.send(OP.invalidSession, false);
    if (typeof seq !== "number" || !Number.isInteger(seq) || seq < 0 || seq > session.seq) {
      throw new Violation(CLOSE.invalidSeq, "Invalid seq.");
    }
    if (!session.canReplayAfter(seq)) return connection.send(OP.invalidSession, false);
    session.connection?.drop();
    this.#detach(session);
    this.#attach(session, connection);
    session.replayAfter(seq);
    session.dispatch({ name: "RESUMED", data: {} });
  }

  #attach(session: Session, connection: Connection): void {
    session.connection = connection;
    this.#connections.set(connection, session);
    this.#awaited.delete(session.identity.shard[0]);
  }

  #detach(session: Session): void {
    if (session.connection) this.#connections.set(session.connection, undefined);
    session.connection = undefined;
  }

  /** Until a bot logs in, the store need not record its changes. */
  #listen(): void {
    if (this.#sessions.size === 0) return;
    const { store } = this.#world;
    store.changes.listener = (changes) => {
      for (const event of eventsOf(store, changes)) this.#broadcast(event);
    };
  }

  #broadcast(event: GatewayEvent): boolean {
    const sessions = [...this.#sessions.values()].filter(({ identity }) =>
      reaches(event, identity),
    );
    for (const session of sessions) session.dispatch(event);
    if (sessions.length > 0) this.#setting.onTraffic();
    return sessions.length > 0;
  }
}

function isSameShard({ identity: a }: Session, { identity: b }: Session): boolean {
  return a.token === b.token && String(a.shard) === String(b.shard);
}
