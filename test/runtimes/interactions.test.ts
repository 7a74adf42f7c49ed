import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { nowSeconds, publicKey, signed } from "../interactions/signing.ts";
import { createProject, type Project } from "../package/project.ts";
import { startFake } from "./expectations.ts";
import { startWorker } from "./start-worker.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

const MIB = 1024 * 1024;
const BODY = JSON.stringify({ type: 2, data: { name: "größe" } });

let project: Project;
beforeAll(async () => {
  const { directory, tarball } = inject("packed");
  project = await createProject(directory, tarball);
  cpSync(here("interactions"), project.root, { recursive: true });
  // The package stays outside, for each runtime to resolve.
  await build({
    entryPoints: [project.path("serve.ts")],
    outfile: project.path("serve.js"),
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
});

async function expectVerdicts(origin: string) {
  async function send({ body, headers }, { key = publicKey, ends = true } = {}) {
    const upload = request(`${origin}/?key=${key}`, { method: "POST", headers, agent: false });
    upload.on("error", () => {})[ends ? "end" : "write"](body);
    const [response] = await once(upload, "response");
    return text(response).finally(() => upload.destroy());
  }
  const good = signed(BODY);
  const withSignature = (signature: string) => ({
    ...good,
    headers: { ...good.headers, "x-signature-ed25519": signature },
  });

  expect({
    good: await send(good),
    largest: await send(signed(BODY.padEnd(MIB - 2))),
    changed: await send({ ...good, body: `${BODY} ` }),
    empty: await send({ ...good, body: "" }),
    outOfRange: await send(withSignature("f".repeat(128))),
    short: await send(withSignature("00")),
    unsigned: await send({ body: BODY, headers: {} }),
    old: await send(signed(BODY, nowSeconds() - 400)),
    unending: await send({ ...good, body: Buffer.alloc(2 * MIB) }, { ends: false }),
    notOnTheCurve: await send(good, { key: "02".padEnd(64, "0") }),
  }).toEqual({
    good: "größe",
    largest: "größe",
    changed: "mismatch",
    empty: "mismatch",
    outOfRange: "mismatch",
    short: "malformed",
    unsigned: "missing",
    old: "stale",
    unending: "too_large",
    notOnTheCurve: "mismatch",
  });
}

const DENO = ["run", "--cached-only", "--no-prompt", "--allow-net=127.0.0.1"];
const BUN = ["run", "--no-install"];

test.each([
  ["node", "node:http", []],
  ["deno", "Deno.serve", DENO],
  ["deno", "node:http", DENO],
  ["bun", "Bun.serve", BUN],
  ["bun", "node:http", BUN],
])("%s verifies the requests of %s", async (name, server, flags) => {
  const file = name === "node" ? process.execPath : here(`node_modules/.bin/${name}`);
  const env = { HOME: project.root, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  const child = spawn(file, [...flags, "serve.js", server], {
    ...project.options,
    env: { ...project.options.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  const [origin] = await once(createInterface(child.stdout), "line");
  await expectVerdicts(origin);
});

test.each(["2024-01-01", "2026-12-01"])(
  "workerd, as of %s, verifies its requests",
  async (date) => {
    const worker = await startWorker(project, await startFake(), date);
    await expectVerdicts(await worker.get("/"));
  },
);

test("routecord/interactions imports no other package, and nothing of the client", async () => {
  // A neutral build knows no built-in module, and so fails on one.
  const { metafile } = await build({
    stdin: { contents: 'export * from "routecord/interactions";', resolveDir: project.root },
    absWorkingDir: project.root,
    bundle: true,
    platform: "neutral",
    write: false,
    metafile: true,
  });
  const files = Object.keys(metafile.inputs).filter((file) => file !== "<stdin>");
  expect(files.filter((file) => !file.includes("/routecord/dist/"))).toEqual([]);
  // In a bundle, a comment names each source file.
  const folders = files.flatMap(
    (file) => readFileSync(project.path(file), "utf8").match(/(?<=^\/\/ )\w+\/[\w-]+/gm) ?? [],
  );
  expect(folders).toContain("src/interactions");
  expect(folders.filter((folder) => !/^src\/(interactions|errors|http)$/.test(folder))).toEqual([]);
});
