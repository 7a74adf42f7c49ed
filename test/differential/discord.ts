// The fake Discord, spoken to in memory.
import { subscribe } from "node:diagnostics_channel";
import type { Server } from "node:net";
import { Duplex } from "node:stream";
import { createFakeDiscord } from "routecord/testing";

export interface Answer {
  status: number;
  head: string;
  body: string;
  bytes: Buffer;
}

let server: Server;
subscribe("tracing:net.server.listen:asyncStart", (event) => {
  ({ server } = event as { server: Server });
});

export const fake = await createFakeDiscord({ now: () => Date.now(), record: false });

/** One connection to the fake, which carries one request at a time. */
class Line extends Duplex {
  #received = Buffer.alloc(0);
  #onAnswer: (answer: Answer) => void;

  ask(request: Buffer | string): Promise<Answer> {
    this.push(request);
    return new Promise((resolve) => (this.#onAnswer = resolve));
  }

  override _read(): void {}

  override _write(chunk: Buffer, _: string, done: () => void): void {
    const bytes = (this.#received = Buffer.concat([this.#received, chunk]));
    const bodyAt = bytes.indexOf("\r\n\r\n") + 4;
    const head = bytes.toString("latin1", 0, bodyAt);
    if (bodyAt >= 4 && bytes.length >= bodyAt + Number(header(head, "content-length") ?? 0)) {
      this.#received = Buffer.alloc(0);
      const status = Number(head.slice(9, 12));
      this.#onAnswer({ status, head, body: bytes.toString("utf8", bodyAt), bytes });
    }
    done();
  }
}

const idleLines: Line[] = [];

export async function ask(request: Buffer | string): Promise<Answer> {
  let line = idleLines.pop();
  if (!line) server.emit("connection", (line = new Line()));
  const answer = await line.ask(request);
  idleLines.push(line);
  return answer;
}

export function header(head: string, name: string): string | undefined {
  const at = head.indexOf(`\r\n${name}: `);
  return at < 0 ? undefined : head.slice(at + name.length + 4, head.indexOf("\r", at + 2));
}
