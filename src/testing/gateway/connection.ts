import { WebSocket, WebSocketServer } from "ws";
import { COMPRESSIONS, createCompressor, type Compressor } from "./compression.ts";
import { undecodable } from "./payload.ts";
import { CLOSE, unsupported, VERSION } from "./protocol.ts";

const MAX_PAYLOAD_BYTES = 4096;
/** What `ws` closes with for text that is not UTF-8, and for a payload that is too large. */
const UNDECODABLE = new Set([1007, 1009]);
/** How long a bot has to answer a close frame. */
const CLOSE_TIMEOUT_MS = 500;

export function createSocketServer(): WebSocketServer {
  class GatewaySocket extends WebSocket {
    override close(code?: number, reason?: string | Buffer): void {
      if (UNDECODABLE.has(code!)) super.close(CLOSE.decodeError, undecodable().message);
      else super.close(code, reason);
    }
  }
  return new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_PAYLOAD_BYTES,
    WebSocket: GatewaySocket,
  });
}

/** The sending side of one WebSocket. */
export class Connection {
  /** Resolves to the close code. */
  readonly closed: Promise<number>;
  readonly #socket: WebSocket;
  #compressor: Compressor | undefined;
  /** Compression takes time, and nothing may pass a payload that is still in it. */
  #turn: Promise<void> | undefined;
  #isEnding = false;
  #sent = 0;
  #pinged = 0;
  #confirmed = 0;

  constructor(socket: WebSocket) {
    this.#socket = socket;
    this.closed = new Promise((resolve) => socket.once("close", resolve));
    // `ws` has closed the connection by the time that it reports a bad frame.
    socket.on("error", () => {});
    socket.on("close", () => this.#compressor?.close());
    socket.on("pong", (count) => (this.#confirmed = Number(count.toString()) || this.#confirmed));
  }

  get isOpen(): boolean {
    return !this.#isEnding && this.#socket.readyState === WebSocket.OPEN;
  }

  /** Takes the version, encoding and compression that the URL asks for. */
  negotiate(query: URLSearchParams): void {
    if (Number(query.get("v") ?? VERSION) !== VERSION) {
      throw unsupported(CLOSE.invalidVersion, `The fake gateway speaks only version ${VERSION}.`);
    }
    if ((query.get("encoding") ?? "json") !== "json") {
      throw unsupported(CLOSE.decodeError, "The fake gateway speaks only JSON. Turn ETF off.");
    }
    const name = query.get("compress");
    if (!name) return;
    if (!Object.hasOwn(COMPRESSIONS, name)) {
      throw unsupported(CLOSE.decodeError, "compress must be zlib-stream or zstd-stream.");
    }
    this.#compressor = createCompressor(name as keyof typeof COMPRESSIONS);
    this.#turn = Promise.resolve();
  }

  send(op: number, d: unknown): void {
    this.sendText(JSON.stringify({ t: null, s: null, op, d }));
  }

  sendText(text: string): void {
    if (!this.isOpen) return;
    this.#sent++;
    const compressor = this.#compressor;
    if (!compressor) return this.#socket.send(text);
    this.#inTurn(async () => this.#socket.send(await compressor.compress(text)));
  }

  /**
   * Whether the bot has read all that was sent. If not, it is asked with a WebSocket ping, which
   * every library answers in order and none counts against its limit, as it would a heartbeat.
   */
  confirmReceipt(): boolean {
    if (this.#pinged < this.#sent) {
      const count = (this.#pinged = this.#sent);
      this.#inTurn(() => this.#socket.ping(String(count)));
    }
    return this.#confirmed === this.#sent;
  }

  close(code: number, reason: string): void {
    this.#isEnding = true;
    this.#inTurn(() => this.#socket.close(code, reason));
    AbortSignal.timeout(CLOSE_TIMEOUT_MS).addEventListener("abort", () => this.drop());
  }

  /** Ends it with no close frame, as a network does. */
  drop(): void {
    this.#socket.terminate();
  }

  #inTurn(step: () => Promise<void> | void): void {
    if (this.#turn) this.#turn = this.#turn.then(step);
    else void step();
  }
}
