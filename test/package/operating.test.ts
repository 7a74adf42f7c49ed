import { createFakeDiscord } from "routecord/testing";
import { beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { createProject, type Project } from "./project.ts";

const { directory, tarball } = inject("packed");

let project: Project;
beforeAll(async () => void (project = await createProject(directory, tarball)));

async function startFake() {
  const fake = await createFakeDiscord();
  onTestFinished(() => fake.close());
  return fake;
}

describe.each([
  ["as ES modules", []],
  ["as CommonJS", ["--no-experimental-require-module"]],
])("%s", (_, flags) => {
  /** Runs the body of a function that has `createClient` and `options`, and gives its result. */
  async function result(baseUrl: string, body: string) {
    project.write(
      "main.cjs",
      `const { createClient } = require("routecord");
       const options = { token: "bot-secret", baseUrl: "${baseUrl}" };
       (async () => { ${body} })().then((value) => console.log(JSON.stringify(value)));`,
    );
    return JSON.parse(await project.node(...flags, "main.cjs"));
  }

  test("middleware wraps a call once, around its retries, and sees no token", async () => {
    const fake = await startFake();
    fake.addFault({ on: "channels.get", kind: "server_error", times: 1 });
    const seen = await result(
      fake.baseUrl,
      `const seen = [];
       const record = ({ route, params }, next) => (seen.push([route.path, params]), next());
       const discord = createClient({ ...options, middleware: [record] });
       await discord.channels.get("1");
       await discord.webhooks.execute("2", "hook-secret", { content: "hi" });
       return seen;`,
    );
    expect(seen).toEqual([
      ["/channels/{channel_id}", { channel_id: "1" }],
      ["/webhooks/{webhook_id}/{webhook_token}", { webhook_id: "2" }],
    ]);
    expect(fake.callsTo("channels.get")).toHaveLength(2);
  });

  test("an error's JSON has its name, message, status, code and params", async () => {
    const fake = await startFake();
    fake.fail("members.kick", { status: 403, code: 50013, message: "Missing Permissions" });
    const kick = `return createClient(options).members.kick("1", "2").catch((error) => error);`;
    const error = await result(fake.baseUrl, kick);
    expect(error).toMatchObject({
      name: "DiscordError",
      message: expect.stringContaining("Missing Permissions"),
      status: 403,
      code: 50013,
      params: { guild_id: "1", user_id: "2" },
    });
    expect(JSON.stringify(error)).not.toContain("secret");
  });

  test.each([
    ["lets queued calls finish", 200, 30_000, "b"],
    ["ends those that are left when the time is up", 30_000, 300, "RefusedError"],
  ])("close({ drainMs }) %s, and takes no new one", async (_, perMs, drainMs, second) => {
    const fake = await startFake();
    fake.setLimit("messages.create", { model: "fixed_window", limit: 1, perMs });
    const endings = await result(
      fake.baseUrl,
      `const discord = createClient(options);
       const post = (content) =>
         discord.messages.create("1", { content }).then(() => content, (error) => error.name);
       const calls = [await post("a"), post("b")];
       const closed = discord.close({ drainMs: ${drainMs} });
       calls.push(post("late"));
       await closed;
       return Promise.all(calls);`,
    );
    expect(endings).toEqual(["a", second, "RefusedError"]);
    expect(fake.messages("1")).toHaveLength(second === "b" ? 2 : 1);
  });
});
