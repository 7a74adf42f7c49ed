import { randomBytes } from "node:crypto";
import type { Connection } from "./connection.ts";
import type { GatewayEvent, Identity } from "./event.ts";
import { OP } from "./protocol.ts";

/** A bot that has missed more events than this has to identify again. */
const REPLAY_LIMIT = 10_000;

/** The events of one identify. It outlasts its connection, so that the bot can resume. */
export class Session {
  readonly id = randomBytes(16).toString("hex");
  readonly identity: Identity;
  connection: Connection | undefined;
  seq = 0;
  /** The latest payloads, by their sequence numbers. */
  readonly #sent = new Map<number, string>();

  constructor(identity: Identity) {
    this.identity = identity;
  }

  dispatch({ name, data }: GatewayEvent): void {
    const d = typeof data === "function" ? data(this.identity) : data;
    const text = JSON.stringify({ t: name, s: ++this.seq, op: OP.dispatch, d });
    this.#sent.set(this.seq, text);
    this.#sent.delete(this.seq - REPLAY_LIMIT);
    this.connection?.sendText(text);
  }

  canReplayAfter(seq: number): boolean {
    return seq === this.seq || this.#sent.has(seq + 1);
  }

  replayAfter(seq: number): void {
    while (seq < this.seq) this.connection?.sendText(this.#sent.get(++seq)!);
  }
}
