import { describe, expect, test } from "vitest";
import { runProgram } from "../client/run-program.ts";
import { listen, reply, scripted } from "../client/scripted-server.ts";

/** Runs a program whose `report(client)` prints who answered that client's call. */
async function run(source, { flags, env }) {
  const { baseUrl } = await scripted([reply(200, { id: "direct" })]);
  const proxy = await listen((_, response) => reply(200, { id: "proxy" })(response));
  const http_proxy = new URL(proxy.baseUrl).origin;
  const program = `
    const options = { token: "t", baseUrl: "${baseUrl}" };
    const report = async (client) => console.log((await client.channels.get("1")).id);
    ${source}`;
  const cleared = { no_proxy: "", NO_PROXY: "", NODE_USE_ENV_PROXY: "" };
  const { stdout } = await runProgram(program, { flags, env: { ...cleared, http_proxy, ...env } });
  return stdout.trim().split("\n");
}

describe("the proxy that Node was told to use", () => {
  test.each([
    ["NODE_USE_ENV_PROXY", { env: { NODE_USE_ENV_PROXY: "1" } }],
    ["--use-env-proxy", { flags: ["--use-env-proxy"] }],
  ])("by %s is used, unless the client has its own means", async (_, setting) => {
    const program = `
      import { Agent, fetch } from "undici";
      const dispatcher = new Agent();
      await report(createClient(options));
      await report(createClient({ ...options, dispatcher }));
      await report(createClient({ ...options, fetch: (url, init) => fetch(url, { ...init, dispatcher }) }));`;
    expect(await run(program, setting)).toEqual(["proxy", "direct", "direct"]);
  });

  test("by setGlobalProxyFromEnv is used from then on, until that is undone", async () => {
    const program = `
      import http from "node:http";
      const discord = createClient(options);
      await report(discord);
      const restore = http.setGlobalProxyFromEnv();
      await report(discord);
      restore();
      await report(discord);`;
    expect(await run(program, {})).toEqual(["direct", "proxy", "direct"]);
  });

  test("is not used for a host in NO_PROXY", async () => {
    const env = { NODE_USE_ENV_PROXY: "1", no_proxy: "127.0.0.1" };
    expect(await run("await report(createClient(options));", { env })).toEqual(["direct"]);
  });

  test("is used by an attached bot", async () => {
    const program = `
      import { REST } from "@discordjs/rest";
      import { attach } from "routecord/discord.js";
      const rest = new REST({ api: options.baseUrl.replace("/v10", "") }).setToken("t");
      await report(attach(rest));
      console.log((await rest.get("/channels/1")).id);`;
    expect(await run(program, { flags: ["--use-env-proxy"] })).toEqual(["proxy", "proxy"]);
  });
});
