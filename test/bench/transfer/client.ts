// One client, in a process of its own.
import { randomBytes } from "node:crypto";
import { openAsBlob } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { snowflake } from "../harness/bots.ts";
import { createPeer, loopbackOrigin, type PeerName, TOKEN } from "../harness/peers.ts";
import { serve } from "../harness/serve.ts";

export type ClientName = "routecord" | PeerName;
export type Job = "upload" | "page" | "read";

/** Each returns how many items it got. */
interface Jobs {
  upload(data: Buffer | Blob): Promise<unknown>;
  page(guild: string): Promise<number>;
  read(guild: string): Promise<unknown[]>;
}

const globalPerSecond = 1e6;
const CHANNEL = snowflake(0);
let jobs: Jobs;

async function ours(baseUrl: string): Promise<Jobs> {
  loopbackOrigin(baseUrl);
  const { createClient } = await import("routecord");
  const { messages, members, roles } = createClient({
    token: TOKEN,
    baseUrl,
    limits: { globalPerSecond },
  });
  return {
    upload: (data) => messages.create(CHANNEL, { content: "a", files: [{ name: "a.bin", data }] }),
    async page(guild) {
      let count = 0;
      for await (const member of members.list.all(guild)) if (member.user) count++;
      return count;
    },
    read: (guild) => roles.list(guild),
  };
}

async function theirs(name: PeerName, baseUrl: string): Promise<Jobs> {
  const send = await createPeer(name, { baseUrl, globalPerSecond });
  const get = (path: `/${string}`, query?: Record<string, string>) =>
    send({ method: "GET", path, query }) as Promise<{ user: { id: string } }[]>;
  return {
    upload: (data) =>
      send({
        method: "POST",
        path: `/channels/${CHANNEL}/messages`,
        body: { content: "a" },
        files: [{ name: "a.bin", data: data as Buffer }],
      }),
    // The loop that the peers' users write.
    async page(guild) {
      for (let count = 0, after = ""; ;) {
        const page = await get(`/guilds/${guild}/members`, {
          limit: "1000",
          ...(after && { after }),
        });
        for (const member of page) if (member.user) count++;
        if (page.length < 1000) return count;
        after = page.at(-1)!.user.id;
      }
    },
    read: (guild) => get(`/guilds/${guild}/roles`),
  };
}

const functions = {
  async load(name: ClientName, baseUrl: string) {
    jobs = await (name === "routecord" ? ours(baseUrl) : theirs(name, baseUrl));
  },

  /** Milliseconds for one job, as the mean of `times` in a row. */
  async time(job: Job, size: number, times: number) {
    const data = randomBytes(job === "upload" ? size : 0);
    const guild = snowflake(size);
    const startMs = performance.now();
    for (let left = times; left > 0; left--) {
      if (job === "upload") await jobs.upload(data);
      else {
        const count = job === "page" ? await jobs.page(guild) : (await jobs.read(guild)).length;
        if (count !== size) throw new Error(`got ${count} of ${size} items`);
      }
    }
    return (performance.now() - startMs) / times;
  },

  /** By how many megabytes uploading this file raises the process's peak resident size. */
  async peakGrowth(file: string) {
    await jobs.upload(randomBytes(1000));
    // The first answer sets off the compiling of undici's parser, which takes 40 MB for a moment.
    await sleep(1000);
    const before = process.memoryUsage.rss();
    let peak = before;
    const sampler = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 2);
    await jobs.upload(await openAsBlob(file));
    clearInterval(sampler);
    return (peak - before) / 1e6;
  },
};

export type TransferClient = typeof functions;
serve(functions);
