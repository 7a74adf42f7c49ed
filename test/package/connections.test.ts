import { beforeAll, expect, inject, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { listen, reply } from "../client/scripted-server.ts";
import { succeed } from "../run.ts";
import { createProject, type Project } from "./project.ts";

const { directory, tarball } = inject("packed");

let project: Project;
beforeAll(async () => {
  const discordJs = `discord.js@${manifest.devDependencies["discord.js"]}`;
  const undici = `undici@${manifest.dependencies.undici}`;
  project = await createProject(directory, tarball, discordJs, undici);
});

/** A server that answers with this id, and like Cloudflare does not say how long it keeps a connection. */
async function serve(id: string) {
  const sockets = new Set();
  const { server, baseUrl } = await listen((request, response) => {
    sockets.add(request.socket);
    reply(200, { id })(response);
  });
  server.keepAliveTimeout = 0;
  return { sockets, origin: new URL(baseUrl).origin };
}

const BOT = `
  import { Client } from "discord.js";
  import { attach } from "routecord/discord.js";
  const client = new Client({ intents: [], rest: { api: process.argv[2] + "/api" } });
  const rest = client.rest.setToken("t");
  attach(client);`;

test("a plain attached bot makes two calls 5 s apart on one connection", async () => {
  const { origin, sockets } = await serve("1");
  project.write(
    "quiet.js",
    `${BOT}
    await rest.get("/channels/1");
    await new Promise((resolve) => setTimeout(resolve, 5000));
    await rest.post("/channels/1/messages", { body: { content: "a" } });`,
  );
  await project.node("quiet.js", origin);
  expect(sockets.size).toBe(1);
});

test("an agent of undici 8 is refused, and the remedy that the message names works", async () => {
  const { origin } = await serve("1");
  project.write(
    "agent.js",
    `${BOT}
    import { Agent, setGlobalDispatcher } from "undici";
    const agent = new Agent({ connections: 2 }).on("connect", () => console.log("connected"));
    await rest.setAgent(agent).get("/channels/1").catch(({ message }) => console.log(message));
    setGlobalDispatcher(agent);
    await rest.setAgent(null).get("/channels/1");`,
  );
  expect(await project.node("agent.js", origin)).toMatch(
    /^agent comes from undici 8 .*setGlobalDispatcher.*\nconnected/,
  );
});

test.each([
  ["NODE_USE_ENV_PROXY", [], { NODE_USE_ENV_PROXY: "1" }, ""],
  ["--use-env-proxy", ["--use-env-proxy"], {}, ""],
  ["setGlobalProxyFromEnv", [], {}, "http.setGlobalProxyFromEnv();"],
])("the client uses the proxy that %s tells Node to", async (_, flags, env, setUp) => {
  const [direct, proxy] = [await serve("direct"), await serve("proxy")];
  project.write(
    "proxied.js",
    `import http from "node:http";
    import { createClient } from "routecord";
    const discord = createClient({ token: "t", baseUrl: process.argv[2] + "/api/v10" });
    ${setUp}
    console.log((await discord.channels.get("1")).id);`,
  );
  const options = { ...project.options, env: { ...env, HTTP_PROXY: proxy.origin } };
  const printed = await succeed(process.execPath, [...flags, "proxied.js", direct.origin], options);
  expect(printed.trim()).toBe("proxy");
});
