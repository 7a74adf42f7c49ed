// A process in which three peers work at once, each with its own limiter.
import { snowflake } from "../harness/bots.ts";
import { createPeer, type RawRequest } from "../harness/peers.ts";
import { serve } from "../harness/serve.ts";

const PEERS = ["discord.js", "oceanic", "seyfert"] as const;
const FILE = Buffer.from(Array.from({ length: 400_000 }, (_, at) => at % 251));

/** Each peer fills the same channel, member bucket and reaction bucket, and the global limit. */
function jobOf(peer: number): RawRequest[] {
  const many = (count: number, make: (id: string) => RawRequest) =>
    Array.from({ length: count }, (_, n) => make(snowflake(1000 * (peer + 1) + n)));
  const shared = snowflake(0);
  const post = (channel: string, content: string) =>
    ({ method: "POST", path: `/channels/${channel}/messages`, body: { content } }) as const;
  return [
    ...many(4, (id) => post(shared, id)),
    ...many(1, (id) => ({ ...post(shared, `file ${id}`), files: [{ name: "a.bin", data: FILE }] })),
    ...many(60, (id) => post(id, id)),
    ...many(4, (id) => ({ method: "PUT", path: `/guilds/${shared}/members/${id}/roles/${id}` })),
    ...many(5, (id) => ({
      method: "PUT",
      path: `/channels/${shared}/messages/${id}/reactions/%F0%9F%91%8D/@me`,
    })),
  ];
}

const clients = {
  async run(baseUrl: string) {
    const senders = await Promise.all(PEERS.map((name) => createPeer(name, { baseUrl })));
    const startedAtMs = performance.now();
    const endings = await Promise.allSettled(senders.flatMap((send, at) => jobOf(at).map(send)));
    return {
      calls: endings.length,
      failed: endings.filter(({ status }) => status === "rejected").length,
      elapsedMs: Math.round(performance.now() - startedAtMs),
      file: FILE,
    };
  },
};

export type Clients = typeof clients;
serve(clients);
