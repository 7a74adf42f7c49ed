import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createFakeDiscord } from "routecord/testing";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import * as probeCommand from "../../src/cli/probe.ts";
import * as routeCommand from "../../src/cli/route.ts";
import { GUILD_ID } from "./set-up.ts";

let folder, printed, progress;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "routecord-probe-"));
  printed = vi.spyOn(console, "log").mockImplementation(() => {});
  progress = vi.spyOn(console, "error").mockImplementation(() => {});
  return () => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  };
});

function save(name, content) {
  const file = join(folder, name);
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}
const output = () => printed.mock.calls.join("\n");

describe("routecord probe", () => {
  test("shows progress, and on Ctrl-C saves the report so far", async () => {
    const fake = await createFakeDiscord();
    onTestFinished(() => fake.close());
    vi.stubEnv("DISCORD_TOKEN", "probe-secret");
    progress.mockImplementation((line) => line.startsWith("[3/") && process.emit("SIGINT"));
    const out = join(folder, "report.json");
    await probeCommand.run(["--guild", GUILD_ID, "--base-url", fake.baseUrl, "--out", out]);
    expect(progress.mock.calls[0][0]).toMatch(/^\[1\/\d+\] GET \/guilds\/{guild_id}: \w+$/);
    expect(fake.calls[0].headers.authorization).toBe("Bot probe-secret");
    expect(JSON.parse(readFileSync(out, "utf8")).routes).toHaveLength(3);

    await probeCommand.run(["--from", out]);
    expect(printed.mock.calls[1]).toEqual(printed.mock.calls[0]);
  });

  test("refuses a bad command line before it calls anything", async () => {
    const fake = await createFakeDiscord();
    onTestFinished(() => fake.close());
    const run = (...args) => probeCommand.run(["--base-url", fake.baseUrl, ...args]);
    vi.stubEnv("DISCORD_TOKEN", "");
    await expect(run("--guild", GUILD_ID)).rejects.toThrow("set DISCORD_TOKEN");
    vi.stubEnv("DISCORD_TOKEN", "t");
    await expect(run("--guild", "mine")).rejects.toThrow("--guild must be");
    const missing = join(folder, "no/file.json");
    await expect(run("--guild", GUILD_ID, "--record", missing)).rejects.toThrow("no such file");
    await expect(run("--guild", GUILD_ID, "--out", missing)).rejects.toThrow("ENOENT");
    expect(fake.calls).toEqual([]);
  });

  test("refuses a report of another version, or with a wrong model", async () => {
    const from = (report) => probeCommand.run(["--from", save("report.json", report)]);
    await expect(from({ version: 2, rows: [] })).rejects.toThrow(/version: must be 1[^\n]*$/);
    await expect(from({ version: 1, routes: [{ route: "GET /", model: "x" }] })).rejects.toThrow(
      "routes > 0 > model",
    );
  });

  test.each([
    ["plain", (text) => text],
    ["saved on Windows", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ])("records in a file that is %s, and changes no other route", async (_, saved) => {
    const annotations = (a, b, c) =>
      saved(`{
\t"version": 1,
\t"routes": {
\t\t"get /a/{own_name}": ${a},
\t\t"GET /b": {
\t\t\t"model": ${b}
\t\t},
\t\t"GET /c": ${c},
\t\t"GET /d": { "model": "single", "family": "mine" }
\t}
}`);
    const file = save("annotations.json", annotations('{ "function": "a.get" }', '"single"', "{}"));
    const routes = [
      { route: "GET /a/{a_id}", model: "token_bucket" },
      { route: "GET /b", model: "fixed_window", family: "pair" },
      { route: "GET /c", model: "unknown", family: "pair" },
      { route: "GET /d", model: "unknown", family: "theirs" },
      { route: "GET /e", model: "single" },
    ];
    await probeCommand.run(["--from", save("r.json", { version: 1, routes }), "--record", file]);
    expect(readFileSync(file, "utf8")).toBe(
      annotations(
        '{\n\t\t\t"function": "a.get",\n\t\t\t"model": "token_bucket"\n\t\t}',
        '"fixed_window",\n\t\t\t"family": "pair"',
        '{\n\t\t\t"family": "pair"\n\t\t}',
      ),
    );
    expect(output()).toContain("GET /b: model single -> fixed_window");
    expect(output()).toContain("GET /e: not recorded");
  });
});

describe("routecord route", () => {
  function facts(...args) {
    routeCommand.run([...args, "--json"]);
    return JSON.parse(printed.mock.lastCall[0]);
  }

  test("names the route, its major value and its relatives", () => {
    expect(facts("put", "http://127.0.0.1/api/v9/guilds/1/members/2/roles/3?x")).toMatchObject({
      route: "PUT /guilds/{guild_id}/members/{user_id}/roles/{role_id}",
      indexed: true,
      major: "guild_id",
      majorValue: "1",
      global: true,
      lane: "/guilds/1/members/2",
      sharesWith: expect.arrayContaining([
        "DELETE /guilds/{guild_id}/members/{user_id}/roles/{role_id}",
      ]),
    });
  });

  test.each([
    ["GET", "/channels/1", ["any"]],
    ["POST", "/channels/1/typing", ["any"]],
    [
      "POST",
      "/channels/1/messages",
      [
        "in turn with other writes to",
        "/channels/1/messages",
        "/messages/{id-in-body}, if the body sets message_reference.message_id",
      ],
    ],
    ["POST", "/interactions/1/t/callback", ["in turn with other writes to this interaction"]],
    [
      "PUT",
      "/guilds/1/members/2/roles/3",
      ["in turn with other writes to", "/guilds/1/members/2 (roles)", "/guilds/1/prune"],
    ],
    [
      "PATCH",
      "/guilds/1/members/2",
      [
        "in turn with other writes to",
        "/guilds/1/members/2 (edits)",
        "/guilds/1/members/2 (roles), if the body sets roles",
        "/guilds/1/members/2 (channel_id), if the body sets channel_id",
        "/guilds/1/members/2, unless the body sets roles",
        "/guilds/1/members/2, if the body sets communication_disabled_until",
        "/guilds/1/prune, if the body sets roles",
      ],
    ],
    ["POST", "/guilds/1/bulk-ban", ["in turn with other writes to /guilds/1/members/{id-in-body}"]],
  ])("says which writes %s %s keeps its order with", (method, url, lines) => {
    routeCommand.run([method, url]);
    expect(/^Order +(.*(?:\n +.*)*)/m.exec(output())[1].split(/\n +/)).toEqual(lines);
  });

  test("keeps the major of a route that the index lacks", () => {
    routeCommand.run(["GET", `/channels/${GUILD_ID}/novelties/${GUILD_ID}`]);
    expect(output()).toContain("not in the index");
    expect(output()).toContain(`GET /channels/${GUILD_ID}/novelties/:id`);
  });

  test("prints no token, and knows a follow-up from a webhook", () => {
    const token = btoa("interaction:1:secret!");
    expect(facts("POST", `/webhooks/1/${token}`).global).toBe(false);
    expect(facts("POST", "/webhooks/1/hook-secret").global).toBe(true);
    expect(output()).not.toMatch(new RegExp(`${token}|hook-secret`));
  });

  test.each([[["GET"]], [["/users/@me", "GET"]]])("refuses %j", (args) => {
    expect(() => routeCommand.run(args)).toThrow("METHOD");
  });
});
