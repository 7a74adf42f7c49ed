// TCP in memory. Every client's own undici and connection code runs over these sockets.
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { Duplex } from "node:stream";

export interface WireRequest {
  method: string;
  /** Decoded, without the version or the query. */
  path: string;
  body: string;
  bytes: Buffer;
}

/** What lies beyond a client's sockets. */
export interface Network {
  handshakeMs: number;
  /** A connection that carries nothing for this long is dead, and neither end is told. */
  idle?: { afterMs: number; fate: "reset" | "silent" } | undefined;
  isRefusing(): boolean;
  /** Called as a whole request is written. If the connection is dead, it goes nowhere. */
  carry(request: WireRequest, connection: Connection): void;
  readonly connections: Set<Connection>;
}

let network: Network;

export function useNetwork(next: Network): void {
  network = next;
}

export class Connection extends Duplex {
  connecting = true;
  bytesRead = 0;
  bytesWritten = 0;
  isDead = false;
  readonly #network = network;
  #unsent = Buffer.alloc(0);
  #idleSinceMs: number | undefined;
  #keepAlive: { delayMs: number; giveUpMs: number } | undefined;
  #probe: NodeJS.Timeout | undefined;

  constructor() {
    super({ allowHalfOpen: false });
    this.#network.connections.add(this);
    setTimeout(() => {
      if (this.destroyed) return;
      if (this.#network.isRefusing()) return this.fail("connect", "ECONNREFUSED");
      this.connecting = false;
      this.#rest();
      this.emit("connect");
    }, this.#network.handshakeMs);
  }

  receive(bytes: Buffer | string): void {
    if (this.destroyed) return;
    this.bytesRead += bytes.length;
    this.#rest();
    this.push(bytes);
  }

  fail(syscall: string, code: string): void {
    this.destroy(Object.assign(new Error(`${syscall} ${code}`), { code, syscall }));
  }

  override _write(chunk: Buffer, _: string, done: () => void): void {
    if (this.#hasExpired()) this.isDead = true;
    this.#idleSinceMs = undefined;
    clearTimeout(this.#probe);
    this.bytesWritten += chunk.length;
    this.#unsent = Buffer.concat([this.#unsent, chunk]);
    const request = readRequest(this.#unsent);
    if (request) {
      this.#unsent = Buffer.alloc(0);
      this.#network.carry(request, this);
      if (this.isDead && this.#network.idle!.fate === "reset") this.#meetReset();
    }
    done();
  }

  override _read(): void {}

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#network.connections.delete(this);
    clearTimeout(this.#probe);
    done(error);
  }

  /** Node's defaults are ten probes, a second apart. */
  setKeepAlive(enable, initialDelay = 0, interval = 1000, count = 10) {
    if (typeof enable === "object") {
      return this.setKeepAlive(enable.enable, enable.initialDelay, enable.interval, enable.count);
    }
    this.#keepAlive = enable ? { delayMs: initialDelay, giveUpMs: interval * count } : undefined;
    return this;
  }

  setNoDelay = () => this;
  ref = () => this;
  unref = () => this;
  resetAndDestroy = () => this.destroy();

  #hasExpired(): boolean {
    const idleMs = performance.now() - (this.#idleSinceMs ?? Infinity);
    return idleMs >= (this.#network.idle?.afterMs ?? Infinity);
  }

  /** A keep-alive probe finds a dead connection, but does not keep one from dying. */
  #rest(): void {
    this.#idleSinceMs = performance.now();
    clearTimeout(this.#probe);
    const { idle } = this.#network;
    if (!idle || !this.#keepAlive?.delayMs) return;
    const { delayMs, giveUpMs } = this.#keepAlive;
    const unansweredAtMs = Math.ceil(idle.afterMs / delayMs) * delayMs;
    this.#probe =
      idle.fate === "reset"
        ? setTimeout(() => this.#meetReset(), unansweredAtMs)
        : setTimeout(() => this.fail("read", "ETIMEDOUT"), unansweredAtMs + giveUpMs);
  }

  #meetReset(): void {
    setTimeout(() => this.fail("read", "ECONNRESET"), this.#network.handshakeMs);
  }
}

function readRequest(bytes: Buffer): WireRequest | undefined {
  const bodyAt = bytes.indexOf("\r\n\r\n") + 4;
  const head = bytes.toString("latin1", 0, bodyAt);
  const length = Number(/^content-length: (\d+)/im.exec(head)?.[1] ?? 0);
  if (bodyAt < 4 || bytes.length < bodyAt + length) return undefined;
  const [, method, path] = /^(\w+) \/api\/v10([^ ?]*)/.exec(head)!;
  return { method, path: decodeURIComponent(path), body: bytes.toString("utf8", bodyAt), bytes };
}

Object.assign(net, { connect: () => new Connection(), createConnection: () => new Connection() });
net.Socket.prototype.connect = () => {
  throw new Error("The differential test opens no real connection");
};
syncBuiltinESMExports();
