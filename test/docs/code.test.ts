import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { createFakeDiscord } from "routecord/testing";
import { afterAll, beforeAll, expect, test } from "vitest";
import tsconfig from "../../tsconfig.json" with { type: "json" };
import { hasRedis, startRedis } from "../redis/redis-server.ts";
import { succeed } from "../run.ts";
import { compile, ROOT } from "../types/compile.ts";
import { pages } from "./pages.ts";

const blocks = [...pages].flatMap(([page, nodes]) =>
  nodes.flatMap((node) => {
    if (node.type !== "code" || !/^(ts|typescript)$/.test(node.lang ?? "")) return [];
    const { line } = node.position!.start;
    // Padded, so that an error gives the page's own line number.
    const code = `${"\n".repeat(line)}${node.value}\nexport {};\n`;
    return { place: `${page}:${line}`, name: `${page.replace("/", "-")}-${line}`, code };
  }),
);

/** A block of our own, which tests the harness. */
const stray = {
  name: "stray",
  code: `import { createClient } from "routecord";
    const baseUrl = process.env.OTHER_URL!;
    const report = (error) => console.log(error.cause.message);
    await fetch(baseUrl).catch(report);
    await createClient({ token, baseUrl, retries: 0 }).gateway.get().catch(report);`,
};

const directory = mkdtempSync(join(tmpdir(), "routecord-docs-"));
const harness = (file: string) => join(ROOT, "test/docs/harness", file);
const sourceOf = ({ name }: { name: string }) => join(directory, `${name}.ts`);
let redis: Awaited<ReturnType<typeof startRedis>> | undefined;

beforeAll(async () => {
  // With these, the bundles find their dependencies and the fake finds the index.
  cpSync(join(ROOT, "package.json"), join(directory, "package.json"));
  for (const name of ["node_modules", "routes"]) {
    symlinkSync(join(ROOT, name), join(directory, name), "junction");
  }
  const programs = [...blocks, stray];
  for (const program of programs) writeFileSync(sourceOf(program), program.code);

  const paths = Object.entries(tsconfig.compilerOptions.paths);
  const entries = new Map(paths.map(([name, [file]]) => [name, join(ROOT, file!)]));
  entries.set("routecord/runtime", harness("runtime.ts"));
  await build({
    entryPoints: [harness("main.ts"), ...programs.map(sourceOf)],
    entryNames: "[name]",
    outdir: directory,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
    // Or the guard on sockets, which exports nothing, would be dropped.
    ignoreAnnotations: true,
    plugins: [
      {
        name: "source",
        setup: (bundler) =>
          bundler.onResolve({ filter: /^routecord($|\/)/ }, ({ path }) => ({
            path: entries.get(path)!,
          })),
      },
    ],
  });
  if (hasRedis) redis = await startRedis();

  // Checked here, on a server of our own, so that no block runs unless the guard holds.
  const other = await createFakeDiscord();
  const printed = await execute(stray.name, { OTHER_URL: other.baseUrl }).finally(() =>
    other.close(),
  );
  expect(printed).toBe(`A test may not connect to ${new URL(other.origin).host}\n`.repeat(2));
  expect(other.calls).toEqual([]);
});

afterAll(async () => {
  await redis?.stop();
  rmSync(directory, { recursive: true });
});

const execute = (name: string, env = {}) =>
  succeed(process.execPath, ["main.js", `./${name}.js`], {
    cwd: directory,
    env: { REDIS_URL: redis?.url, ALLOWED_PORTS: String(redis?.port), ...env },
    timeout: 25_000,
  });

test("every block compiles", async () => {
  expect(blocks).not.toEqual([]);
  const project = join(directory, "blocks.json");
  const config = {
    extends: join(ROOT, "tsconfig.json"),
    compilerOptions: { rootDir: "/" },
    files: [harness("globals.ts"), ...blocks.map(sourceOf)],
    include: [join(ROOT, "src/**/*.d.ts")],
  };
  writeFileSync(project, JSON.stringify(config));
  expect(await compile(project)).toBe("");
});

test.for(blocks)("the block at $place runs to its end", async ({ name, code }, { skip }) => {
  skip(!hasRedis && code.includes("redisUrl"), "redis-server is not on the PATH");
  await execute(name);
});
