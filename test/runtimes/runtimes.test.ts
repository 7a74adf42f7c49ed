import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { beforeAll, describe, expect, inject, test, vi } from "vitest";
import { createProject, type Project } from "../package/project.ts";
import { succeed } from "../run.ts";
import { expectEveryday, startFake } from "./expectations.ts";
import { startWorker } from "./start-worker.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

let project: Project;
beforeAll(async () => {
  const { directory, tarball } = inject("packed");
  project = await createProject(directory, tarball);
  cpSync(here("programs"), project.root, { recursive: true });
});

test.each(["workerd", "deno", "bun"])(
  "under the %s condition, the client imports nothing but itself",
  async (condition) => {
    const contents = ["routecord", "routecord/routes", "routecord/limiter"]
      .map((name, index) => `export * as m${index} from "${name}";`)
      .join("\n");
    // A neutral build knows no built-in module, and so fails on one.
    const { metafile } = await build({
      stdin: { contents, resolveDir: project.root },
      absWorkingDir: project.root,
      bundle: true,
      platform: "neutral",
      conditions: [condition],
      write: false,
      metafile: true,
    });
    const others = Object.keys(metafile.inputs).filter((file) => !file.includes("/routecord/"));
    expect(others).toEqual(["<stdin>"]);
  },
);

test.each([
  ["deno", (host: string) => ["run", "--cached-only", "--no-prompt", `--allow-net=${host}`]],
  ["bun", () => ["run", "--no-install"]],
])("%s uploads through fetch, sits out a 429, and exits by itself", async (name, flags) => {
  const fake = await startFake();
  const env = { HOME: project.root, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  // Sooner than an attempt's timeout, whose timer would be the likeliest to linger.
  const options = { cwd: project.root, env: { ...project.options.env, ...env }, timeout: 14_000 };
  await expectEveryday(fake, async (channelId) => {
    const args = [...flags(new URL(fake.origin).host), "script.ts", fake.baseUrl, channelId];
    const result = JSON.parse(await succeed(here(`node_modules/.bin/${name}`), args, options));
    expect(result.runtime).toMatch(/\/client\/web\.js$/);
    return result;
  });
});

test.each([
  ["deno", ["run", "--cached-only", "--no-prompt", "--allow-read=."]],
  ["bun", ["run", "--no-install"]],
])("on %s, import and require share one copy, and so one limiter", async (name, flags) => {
  const env = { HOME: project.root, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  const options = { ...project.options, env: { ...project.options.env, ...env } };
  const args = [...flags, "one-copy.ts"];
  expect(await succeed(here(`node_modules/.bin/${name}`), args, options)).toBe("one copy\n");
});

// Workers changed how promises cross between requests in October 2024.
describe.each(["2024-01-01", "2026-12-01"])("workerd, as of %s", (date) => {
  async function start() {
    const fake = await startFake();
    const worker = await startWorker(project, fake, date);
    const channelId = fake.id();
    return {
      fake,
      worker,
      post: (contents: string[], { path = "/post", deadline = "" } = {}) => {
        const query = contents.map((content) => `&content=${content}`).join("");
        return worker.get(`${path}?channel=${channelId}&deadline=${deadline}${query}`);
      },
      stored: () => fake.messages(channelId).map(({ content }) => content),
      limiterIs: (state: object) =>
        vi.waitFor(async () => expect(await worker.get("/limiter")).toMatchObject(state), 10_000),
    };
  }

  test("uploads, and sits out a 429", async () => {
    const { fake, worker } = await start();
    await expectEveryday(fake, (channelId) => worker.get(`/everyday?channel=${channelId}`));
    expect(worker.log()).toBe("");
  });

  test("concurrent requests share one bucket, with no 429", async () => {
    const { fake, worker, post, stored, limiterIs } = await start();
    fake.setLimit("messages.create", { model: "fixed_window", limit: 5, perMs: 400 });
    const requests = "abcdefgh".split("").map((name) => [1, 2, 3].map((n) => name + n));

    expect(await Promise.all(requests.map((contents) => post(contents)))).toEqual(requests);

    expect(stored().toSorted((a, b) => a[0]!.localeCompare(b[0]!))).toEqual(requests.flat());
    expect(fake.stats).toMatchObject({ requests: 24, rateLimited: 0 });
    await limiterIs({ waiting: 0, inFlight: 0 });
    expect(worker.log()).toBe("");
  });

  test("a request cancelled while its call waits sends nothing, and blocks no other", async () => {
    const { fake, worker, post, stored, limiterIs } = await start();
    fake.setLimit("messages.create", { model: "fixed_window", limit: 1, perMs: 3000 });
    await post(["first"]);
    const doomed = post(["doomed"], { path: "/doomed" });
    await limiterIs({ waiting: 1 });
    const next = post(["next"]);
    await limiterIs({ waiting: 2 });
    await worker.get("/cancel");

    expect([await doomed, await next]).toEqual(["cancelled", ["next"]]);
    expect(stored()).toEqual(["first", "next"]);
    expect(fake.stats.rateLimited).toBe(0);
    await limiterIs({ waiting: 0, inFlight: 0 });
  });

  test("a request cancelled while its call is out blocks no other", async () => {
    const { fake, worker, post, stored, limiterIs } = await start();
    fake.addFault({ on: "messages.create", kind: "stall", times: 1 });
    const doomed = post(["doomed"], { path: "/doomed" });
    await vi.waitFor(() => expect(fake.calls).toHaveLength(1), 10_000);
    const next = post(["next"]);
    await limiterIs({ waiting: 1, inFlight: 1 });
    await worker.get("/cancel");

    expect([await doomed, await next]).toEqual(["cancelled", ["next"]]);
    expect(stored()).toEqual(["next"]);
    await limiterIs({ waiting: 0, inFlight: 0 });
  });

  test("a signal ends calls that are out or waiting, and frees their turn", async () => {
    const { fake, worker, post, stored } = await start();
    fake.addFault({ on: "messages.create", kind: "stall", times: 1 });
    const ended = post(["out", "waiting"], { deadline: "1000" });
    await vi.waitFor(() => expect(fake.calls).toHaveLength(1), 10_000);

    expect(await post(["next"])).toEqual(["next"]);
    expect(await ended).toEqual(["TimeoutError", "TimeoutError"]);
    expect(stored()).toEqual(["next"]);
    expect(worker.log()).toBe("");
  });
});
