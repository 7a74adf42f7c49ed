import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { ALL_INTENTS } from "./bots.ts";

/** A bare connection to the fake's gateway. */
export function connect(fake, query = "v=10&encoding=json") {
  const socket = new WebSocket(`${fake.origin.replace("http", "ws")}/?${query}`);
  onTestFinished(() => socket.terminate());
  const payloads = [];
  socket.on("error", () => {});
  socket.on("message", (data: Buffer, isBinary) =>
    payloads.push(isBinary ? data : JSON.parse(data.toString())),
  );
  const closed = new Promise((resolve) => socket.once("close", resolve));
  const opened = once(socket, "open");

  async function send(op, d) {
    await opened;
    socket.send(JSON.stringify({ op, d }));
  }

  /** The payloads since the last call. A pong follows whatever the fake sent before it. */
  async function read() {
    await opened;
    socket.ping();
    await once(socket, "pong");
    return payloads.splice(0);
  }

  const names = async () => (await read()).map(({ t }) => t);
  return { socket, payloads, opened, closed, send, read, names };
}

export async function identify(fake, fields = {}) {
  const wire = connect(fake);
  await wire.send(2, { token: "a", intents: ALL_INTENTS, properties: {}, ...fields });
  const [, ready, ...guilds] = await wire.read();
  return { ...wire, ready: ready.d, guilds: guilds.map(({ d }) => d) };
}
