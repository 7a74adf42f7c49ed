import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { Agent, MockAgent } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { loopbackCertificate } from "../../bench/harness/certificate.ts";
import { attachedRest } from "../../discord-js/compare.ts";
import { runProgram } from "../run-program.ts";
import { failure, ok, scripted, transports } from "../scripted-server.ts";

/** The origin of a server whose certificate this process does not trust. */
async function untrusted() {
  const { file, keyFile } = loopbackCertificate();
  const server = createServer({ cert: readFileSync(file), key: readFileSync(keyFile) });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `https://127.0.0.1:${server.address().port}`;
}

/** Expects a backlog of reads and posts to reject with this cause, each after one attempt. */
async function expectAtOnce(options, cause) {
  const types = new Set();
  const { discord } = await scripted([ok], { ...options, onEvent: ({ type }) => types.add(type) });
  const calls = ["1", "2", "3", "4", "5", "6"].flatMap((id) => [
    discord.channels.get(id),
    discord.webhooks.execute("1", "t", {}),
  ]);
  for (const error of await Promise.all(calls.map(failure))) {
    expect(error).toMatchObject({ name: "NetworkError", cause });
  }
  expect([...types]).toEqual(["queued", "sent", "failed"]);
}

describe.each(transports)("over %s, calls reject at once", (_, fetch) => {
  test("for a certificate that is not trusted", async () => {
    const baseUrl = `${await untrusted()}/api/v10`;
    await expectAtOnce({ fetch, baseUrl }, { code: "DEPTH_ZERO_SELF_SIGNED_CERT" });
  });

  test("for a server that speaks no TLS", async () => {
    const baseUrl = (await scripted()).baseUrl.replace("http:", "https:");
    await expectAtOnce({ fetch, baseUrl }, { code: "ERR_SSL_WRONG_VERSION_NUMBER" });
  });

  test("where Node's permissions forbid the network", async () => {
    const { baseUrl, seen } = await scripted();
    const program = `
      const onEvent = ({ type }) => type === "retried" && console.log(type);
      const discord = createClient({ token: "t", baseUrl: "${baseUrl}", onEvent, ${fetch ? "fetch" : ""} });
      const calls = ["1", "2", "3", "4", "5"].map((id) => discord.webhooks.execute(id, "t", {}));
      for (const { reason } of await Promise.allSettled(calls)) console.log(reason.name, reason.cause.code);`;
    const { stdout } = await runProgram(program, { flags: ["--permission", "--allow-fs-read=*"] });
    expect(stdout).toBe("NetworkError ERR_ACCESS_DENIED\n".repeat(5));
    expect(seen).toEqual([]);
  });
});

test("calls reject at once on a dispatcher that is closed", async () => {
  const dispatcher = new Agent();
  await dispatcher.close();
  await expectAtOnce({ dispatcher }, { code: "UND_ERR_DESTROYED" });
});

test("calls reject at once on a mock that has no answer", async () => {
  const dispatcher = new MockAgent();
  dispatcher.disableNetConnect();
  await expectAtOnce({ dispatcher }, { code: "UND_MOCK_ERR_MOCK_NOT_MATCHED" });
});

test.each([
  "Too many subrequests.",
  'Requires net access to "127.0.0.1:1", run again with the --allow-net flag',
])("calls reject at once where fetch says: %s", async (message) => {
  await expectAtOnce({ fetch: () => Promise.reject(new Error(message)) }, { message });
});

test("an attached bot's calls, and its typed ones, meet a bad certificate once", async () => {
  const types = [];
  const onEvent = ({ type }) => types.push(type);
  const api = `${await untrusted()}/api`;
  const { rest, discord } = await attachedRest([ok], { api }, { onEvent });
  const code = "DEPTH_ZERO_SELF_SIGNED_CERT";
  expect(await failure(rest.get("/users/@me"))).toMatchObject({ code });
  expect(await failure(discord.users.getCurrent())).toMatchObject({ cause: { code } });
  expect(types).not.toContain("retried");
});
