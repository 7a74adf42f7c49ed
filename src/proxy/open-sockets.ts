import type { Socket } from "node:net";

interface Unanswered {
  hangUp(): void;
  shutDown(): void;
}

/**
 * The open connections, each with its requests. A response's own `close` would not do: Node never
 * emits it for a pipelined request.
 */
export class OpenSockets {
  /** In an array, as most connections have one request at a time. */
  readonly #connections = new Map<Socket, Unanswered[]>();
  #onDrained: (() => void) | undefined;

  connect(socket: Socket): void {
    const requests: Unanswered[] = [];
    this.#connections.set(socket, requests);
    socket.on("close", () => {
      // Newest first, so that ending one does not give the next its turn.
      for (const request of requests.toReversed()) request.hangUp();
      this.#forgetIfOver(socket);
    });
  }

  add(socket: Socket, request: Unanswered): void {
    this.#connections.get(socket)?.push(request);
  }

  delete(socket: Socket, request: Unanswered): void {
    const requests = this.#connections.get(socket);
    requests?.splice(requests.lastIndexOf(request), 1);
    if (this.#onDrained && requests?.length === 0) socket.destroySoon();
    this.#forgetIfOver(socket);
  }

  /** The connection closes after its next answer. */
  isLast(socket: Socket): boolean {
    return this.#onDrained !== undefined && this.#connections.get(socket)?.length === 1;
  }

  /** Closes each connection once its requests are over, and resolves when none is left. */
  drain(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#onDrained = resolve;
    if (this.#connections.size === 0) resolve();
    for (const [socket, requests] of this.#connections) {
      if (requests.length === 0) socket.destroySoon();
    }
    return promise;
  }

  shutDown(): void {
    for (const request of [...this.#connections.values()].flat()) request.shutDown();
  }

  #forgetIfOver(socket: Socket): void {
    if (!socket.destroyed || this.#connections.get(socket)?.length) return;
    this.#connections.delete(socket);
    if (this.#connections.size === 0) this.#onDrained?.();
  }
}
