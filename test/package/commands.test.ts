import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { createFakeDiscord } from "routecord/testing";
import { beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { freePort } from "../redis/redis-server.ts";
import { ROOT } from "../types/compile.ts";
import { createProject, type Project } from "./project.ts";

const { directory, tarball } = inject("packed");
const COMMANDS = ["generate", "route", "probe", "proxy"];

async function startFake() {
  const fake = await createFakeDiscord();
  onTestFinished(() => fake.close());
  return fake;
}

describe("with no optional peer", () => {
  let project: Project;
  beforeAll(async () => void (project = await createProject(directory, tarball)));

  test("--help lists every command", async () => {
    const { status, stdout } = await project.routecord("--help");
    expect([status, stdout.match(/(?<=^ {2})[a-z]+/gm)]).toEqual([0, COMMANDS]);
  });

  test.each(COMMANDS)("%s has --help", async (command) => {
    const stdout = expect.stringMatching(`^Usage: routecord ${command}`);
    expect(await project.routecord(command, "--help")).toEqual({ status: 0, stdout, stderr: "" });
  });

  test.each([
    ["", 2, "Usage: routecord"],
    ["frobnicate", 2, 'unknown command "frobnicate"'],
    ...COMMANDS.map((command) => [`${command} --nope`, 2, "--nope"] as const),
    ["generate --out", 2, "--out"],
    ["generate --import-extension mjs", 2, "must be ts or js"],
    ["generate", 1, "npm install --save-dev ts-morph prettier"],
    ["route GET", 2, "URL"],
    ["probe", 2, "--guild"],
    ["probe --from missing.json", 1, "missing.json"],
    ["proxy --port many", 2, "--port"],
  ] as const)("`routecord %s` exits with %i, and says why", async (line, status, cause) => {
    const finished = await project.routecord(...line.split(" ").filter(Boolean));
    expect(finished).toEqual({ status, stdout: "", stderr: expect.stringContaining(cause) });
    expect(finished.stderr).not.toMatch(/^\s+at /m);
  });

  test("route says how a request is limited", async () => {
    const { status, stdout } = await project.routecord("route", "POST", "/channels/123/messages");
    expect([status, stdout]).toEqual([0, expect.stringContaining("channel_id")]);
  });

  test("the proxy forwards, says what its metrics need, and ends on SIGTERM", async () => {
    const fake = await startFake();
    const args = ["proxy", "--port", "0", "--upstream", fake.origin];
    const proxy = spawn(project.path("node_modules/.bin/routecord"), args, project.options);
    onTestFinished(() => void proxy.kill());
    const [line] = await once(createInterface(proxy.stdout), "line");
    const [origin] = /http:\/\/127\.0\.0\.1:\d+/.exec(line)!;

    const headers = { authorization: "Bot t" };
    expect((await fetch(`${origin}/api/v10/channels/1`, { headers })).status).toBe(200);
    expect(fake.callsTo("channels.get")).toHaveLength(1);
    expect(await (await fetch(`${origin}/metrics`)).text()).toContain("npm install prom-client");
    proxy.kill();
    expect(await once(proxy, "exit")).toEqual([0, null]);
  });

  test("Redis names the package that it needs, in a call and in the proxy", async () => {
    const fake = await startFake();
    const url = `redis://127.0.0.1:${await freePort()}`;
    project.write(
      "redis.js",
      `import { createClient } from "routecord";
       import { redisStore } from "routecord/redis";
       const store = redisStore({ url: "${url}" });
       await createClient({ token: "t", baseUrl: "${fake.baseUrl}", store }).channels.get("1");`,
    );
    await expect(project.node("redis.js")).rejects.toThrow("npm install ioredis");
    expect(fake.calls).toEqual([]);

    const args = ["--port", "0", "--upstream", fake.origin, "--redis", url];
    const stderr = expect.stringContaining("npm install ioredis");
    expect(await project.routecord("proxy", ...args)).toMatchObject({ status: 1, stderr });
  });
});

describe("with the oldest peers that the generator allows", () => {
  let project: Project;
  beforeAll(async () => {
    const peers = (["ts-morph", "prettier"] as const).map(
      (name) => `${name}@${manifest.peerDependencies[name].slice(1)}`,
    );
    project = await createProject(directory, tarball, "@types/node@26", ...peers);
  });

  test("Node runs a generated SDK as it is, unless the flag asks for .js imports", async () => {
    const fake = await startFake();
    project.write(
      "bot.ts",
      `import { createClient } from "./sdk/index.ts";
       {
         await using discord = createClient({ token: "t", baseUrl: "${fake.baseUrl}" });
         const timestamp = Temporal.ZonedDateTime.from("2026-07-01T14:00[Europe/Paris]");
         void discord.messages.create("1", { embeds: [{ title: "a", timestamp }] });
       }
       process.exit();`,
    );
    expect(await project.routecord("generate", "--out", "sdk")).toMatchObject({ status: 0 });
    await project.node("bot.ts");
    expect(fake.callsTo("messages.create")).toMatchObject([
      { status: 200, body: { embeds: [{ timestamp: "2026-07-01T12:00:00.000000Z" }] } },
    ]);

    await project.routecord("generate", "--out", "sdk", "--import-extension", "js");
    await expect(project.node("bot.ts")).rejects.toThrow("ERR_MODULE_NOT_FOUND");
  });

  test("generate says why Node would not run the SDK in a CommonJS project", async () => {
    for (const type of ["commonjs", "module"]) {
      project.write("inner/package.json", { type });
      const { status, stderr } = await project.routecord("generate", "--out", "inner/sdk");
      expect([status, stderr.includes('set "type": "module"')]).toEqual([0, type === "commonjs"]);
    }
    const outside = await project.routecord("generate", "--out", "../in-no-package");
    expect([outside.status, outside.stderr]).toEqual([0, ""]);
  });

  test("generate builds a working SDK from the user's own index", async () => {
    const fake = await startFake();
    fake.on("PUT /guilds/{guild_id}/gizmos/{gizmo_id}", () => Response.json({ shiny: true }));
    project.write("my-index.json", [
      { method: "PUT", path: "/guilds/{guild_id}/gizmos/{gizmo_id}", major: "guild_id" },
      { method: "POST", path: "/channels/{channel_id}/messages", major: "channel_id" },
    ]);
    const compilerOptions = { strict: true, module: "nodenext", types: ["node"], rootDir: "src" };
    project.write("tsconfig.json", {
      compilerOptions: { ...compilerOptions, outDir: "out" },
      include: ["src"],
    });
    const generate = ["generate", "--index", "my-index.json", "--out", "src/discord"];
    expect(await project.routecord(...generate, "--check")).toMatchObject({ status: 1 });
    expect(await project.routecord(...generate)).toMatchObject({ status: 0, stderr: "" });
    expect(await project.routecord(...generate, "--check")).toMatchObject({ status: 0 });

    project.write(
      "src/main.ts",
      `import { createClient } from "./discord/index.js";
       const discord = createClient({ token: "t", baseUrl: "${fake.baseUrl}" });
       const message = await discord.messages.create("1", { content: "hi" });
       console.log(message.content, await discord.guilds.setGizmo("2", "3", {}));
       // @ts-expect-error
       void (() => discord.guilds.setGizmo(message.channel_id, "3", {}));`,
    );
    await project.node(`${ROOT}/node_modules/typescript/bin/tsc`);
    expect(await project.node("out/main.js")).toBe("hi { shiny: true }\n");
  });

  test("generate falls back to the packaged index", async () => {
    const stdout = expect.stringMatching(/^Wrote 3\d\d functions to generated/);
    expect(await project.routecord("generate")).toEqual({ status: 0, stdout, stderr: "" });
  });

  test("generate runs again when its own code has changed", async () => {
    const generate = ["generate", "--index", "one-route.json", "--out", "cached"];
    project.write("one-route.json", [{ method: "GET", path: "/gateway" }]);
    expect(await project.routecord(...generate)).toMatchObject({ status: 0 });

    const dist = "node_modules/routecord/dist";
    for (const name of readdirSync(project.path(dist), { recursive: true, encoding: "utf8" })) {
      if (!name.endsWith(".js")) continue;
      const code = readFileSync(project.path(`${dist}/${name}`), "utf8");
      project.write(`${dist}/${name}`, code.replaceAll("Do not edit", "Never edit"));
    }
    expect(await project.routecord(...generate, "--check")).toMatchObject({ status: 1 });
  });

  test("generate names an index that is missing", async () => {
    const stderr = expect.stringContaining("missing.json");
    const finished = await project.routecord("generate", "--index", "missing.json");
    expect(finished).toMatchObject({ status: 1, stderr });
  });
});
