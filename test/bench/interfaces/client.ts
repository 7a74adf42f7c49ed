// One way of making calls, in a process of its own.
import { createClient } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { snowflake } from "../harness/bots.ts";
import { createPeer, loopbackOrigin, type PeerName, TOKEN } from "../harness/peers.ts";
import { serve } from "../harness/serve.ts";

export type Way = "typed call" | "request" | "with onEvent" | "fetch transport" | PeerName;

const globalPerSecond = 1e6;
let edit: (channel: string, message: string, body: { embeds: object[] }) => Promise<unknown>;

const client = {
  async load(way: Way, baseUrl: string) {
    loopbackOrigin(baseUrl);
    const options = { token: TOKEN, baseUrl, limits: { globalPerSecond } };
    if (way === "typed call") edit = createClient(options).messages.update;
    else if (way === "with onEvent")
      edit = createClient({ ...options, onEvent() {} }).messages.update;
    else if (way === "fetch transport") edit = createClient({ ...options, fetch }).messages.update;
    else {
      const { request } = createClient(options);
      const send =
        way === "request" ? undefined : await createPeer(way, { baseUrl, globalPerSecond });
      edit = (channel, message, body) => {
        const path = `/channels/${channel}/messages/${message}` as const;
        return send ? send({ method: "PATCH", path, body }) : request("PATCH", path, body);
      };
    }
  },

  /** CPU microseconds a call, as the fake bounds the wall time. The job is queued over 25 channels. */
  async time(calls: number, embeds: number, repeats: number) {
    const fields = Array.from({ length: 25 }, (_, n) => ({
      name: `Größe ${n}`,
      value: "é".repeat(15),
    }));
    const body = { embeds: Array.from({ length: embeds }, () => ({ title: "Report", fields })) };
    const ids = Array.from({ length: calls }, (_, n) => snowflake(n));
    const before = process.cpuUsage();
    for (let left = repeats; left > 0; left--)
      await Promise.all(ids.map((id, n) => edit(ids[n % 25]!, id, body)));
    const { user, system } = process.cpuUsage(before);
    return (user + system) / calls / repeats;
  },

  /** Microseconds for a post and a page, on a fake that already holds this many messages. */
  async timeFake(stored: number) {
    const fake = await createFakeDiscord({ limits: false });
    const { messages } = createClient({
      token: TOKEN,
      baseUrl: fake.baseUrl,
      limits: { globalPerSecond },
    });
    const channel = fake.id();
    const ids = Array.from(
      { length: stored },
      () => fake.addMessage(channel, { content: "old" }).id,
    );
    const startedAtMs = performance.now();
    for (let n = 0; n < 500; n++) {
      await messages.create(channel, { content: "new" });
      await messages.list(channel, { before: ids[stored >> 1], limit: 10 });
    }
    const microseconds = ((performance.now() - startedAtMs) * 1000) / 500;
    await fake.close();
    return microseconds;
  },
};

export type InterfaceClient = typeof client;
serve(client);
