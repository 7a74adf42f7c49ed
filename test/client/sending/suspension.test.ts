import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { runProgram } from "../run-program.ts";
import { ok, reply, scripted, stall, transports } from "../scripted-server.ts";

const large = JSON.stringify({ id: "1", text: Array.from({ length: 1e5 }, Math.random) });
const compressed = reply(200, gzipSync(large), { "content-encoding": "gzip" });

describe.each(transports)("over %s, a process that is suspended past its timeout", (_, fetch) => {
  async function suspended(answer) {
    const { baseUrl } = await scripted([
      async (response) => {
        running.child.kill("SIGSTOP");
        await sleep(100);
        answer(response);
        await sleep(3000);
        running.child.kill("SIGCONT");
      },
    ]);
    const running = runProgram(`
      const discord = createClient({ baseUrl: "${baseUrl}", timeoutMs: 2000, ${fetch ? "fetch" : ""} });
      const post = discord.webhooks.execute("1", "t", {}, { wait: true });
      console.log(await post.then(({ id }) => id, ({ name }) => name));`);
    return (await running).stdout.trim();
  }

  test("reads the answer that has arrived, however large, and times out if none has", async () => {
    const outcomes = await Promise.all([ok, compressed, stall].map(suspended));
    expect(outcomes).toEqual(["1", "1", "OutcomeUnknownError"]);
  });
});
