// Both ends of a proxy, as cheap as they can be, so that the proxy is what sets the pace.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Client } from "undici";
import { snowflake } from "../harness/bots.ts";
import { loopbackOrigin, TOKEN } from "../harness/peers.ts";
import { serve } from "../harness/serve.ts";

const ANSWER = JSON.stringify({ id: snowflake(1), content: "a".repeat(600) });
const ANSWER_HEADERS = {
  "content-type": "application/json",
  "content-length": ANSWER.length,
  "x-ratelimit-bucket": "roomy",
  "x-ratelimit-limit": "1000",
  "x-ratelimit-remaining": "999",
  "x-ratelimit-reset-after": "0.001",
};
const message = (length: number) => Buffer.from(JSON.stringify({ content: "b".repeat(length) }));
const BODIES = { GET: null, POST: message(200), "POST of 1 MB": message(1_000_000) };
export type Job = keyof typeof BODIES;
const HEADERS = { authorization: `Bot ${TOKEN}`, "content-type": "application/json" };

let served = 0;
let expectedBytes = 0;

/** Each connection has a channel of its own, so that no proxy's ordering holds it back. */
function keepBusy(origin: string, channel: number, job: Job, untilMs: number) {
  const client = new Client(origin);
  const path = `/api/v10/channels/${snowflake(channel)}/messages`;
  const request = {
    method: BODIES[job] ? "POST" : "GET",
    path,
    headers: HEADERS,
    body: BODIES[job],
  };
  return new Promise<number>((resolve, reject) => {
    let answers = 0;
    let bytes = 0;
    const send = () => void client.dispatch(request, handler);
    const handler = {
      onRequestStart: () => void (bytes = 0),
      onResponseStart(_: unknown, status: number) {
        if (status !== 200) reject(new Error(`the proxy answered ${status}`));
      },
      onResponseData: (_: unknown, chunk: Buffer) => void (bytes += chunk.length),
      onResponseEnd() {
        if (bytes !== ANSWER.length) reject(new Error(`the answer had ${bytes} bytes`));
        answers++;
        if (performance.now() < untilMs) queueMicrotask(send);
        else resolve(answers);
      },
      onResponseError: (_: unknown, error: Error) => reject(error),
    };
    send();
  }).finally(() => client.close());
}

const load = {
  async startUpstream() {
    const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
      let bytes = 0;
      request.on("data", (chunk: Buffer) => (bytes += chunk.length));
      request.on("end", () => {
        served++;
        const isWhole = bytes === expectedBytes;
        response.writeHead(isWhole ? 200 : 400, ANSWER_HEADERS).end(ANSWER);
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  },

  async run(url: string, job: Job, connections: number, forMs: number) {
    const origin = loopbackOrigin(url);
    const startedAtMs = performance.now();
    served = 0;
    expectedBytes = BODIES[job]?.length ?? 0;
    const counts = await Promise.all(
      Array.from({ length: connections }, (_, n) => keepBusy(origin, n, job, startedAtMs + forMs)),
    );
    const answers = counts.reduce((sum, count) => sum + count);
    if (answers !== served) throw new Error(`${answers} answers to ${served} requests upstream`);
    return { answers, seconds: (performance.now() - startedAtMs) / 1000 };
  },
};

export type Load = typeof load;
serve(load);
