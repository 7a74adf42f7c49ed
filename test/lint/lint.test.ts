import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../run.ts";
import { ROOT } from "../types/compile.ts";
import { importsOf } from "./graph.ts";
import { RULES } from "./rules.ts";

/** Files by name, each with the code that it holds. */
type Tree = Record<string, string>;

function check(rule: keyof typeof RULES, tree: Tree) {
  const files = Object.entries(tree);
  return RULES[rule](new Map(files.map(([file, code]) => [file, importsOf(file, code)])));
}

test.each([
  'import { b } from "./b.ts";',
  'import "./b.ts";',
  'import type { B } from "./b.ts";',
  'import { type B } from "./b.js";',
  'export * from "./b.ts";',
  'export * as b from "./b.ts";',
  'export type * from "./b.ts";',
  'export type * as b from "./b.ts";',
  'export type { B } from "./b.ts";',
  'type B = import("./b.ts").B;',
  'const b = await import("./b.ts");',
  'const text = `${/["`]/.test("")}`; const b = await import("./b.ts");',
])("a circle of files is found through %s", (code) => {
  const tree = { "src/http/a.ts": code, "src/http/b.ts": 'import "./a.ts";' };
  expect(check("No files import each other in a circle", tree)).toEqual([
    "src/http/a.ts -> src/http/b.ts -> src/http/a.ts",
  ]);
});

test("two ways to one file are no circle, and nor is an import in a comment or string", () => {
  const tree = {
    "src/a.ts": 'import "./b.ts"; import "./c.ts";',
    "src/b.ts": 'import "./c.ts";',
    "src/c.ts": '// import "./a.ts";\nconst code = `import "./a.ts";`;',
  };
  expect(check("No files import each other in a circle", tree)).toEqual([]);
});

test("a circle of folders is found where the files form none", () => {
  const tree = {
    "src/proxy/a.ts": 'import "./inner/b.ts";',
    "src/proxy/inner/b.ts": 'import type { C } from "../c.ts";',
    "src/proxy/c.ts": "",
  };
  expect(check("No folders import each other in a circle", tree)).toEqual([
    "src/proxy -> src/proxy/inner -> src/proxy",
  ]);
});

test("a new folder must be given a layer", () => {
  const tree = { "src/new/a.ts": "", "src/client/inner/a.ts": "", "src/a.ts": "" };
  expect(check("Every file is in a layer", tree)).toEqual(["src/new/a.ts"]);
});

test("a layer imports those below it, and none above or beside it", () => {
  const tree = {
    "src/index.ts": 'import "./errors/a.ts";',
    "src/errors/a.ts": 'import "../http/a.ts"; import type { Client } from "routecord";',
    "src/http/a.ts": 'import "undici"; import "../limiter/a.ts";',
    "src/limiter/a.ts": "",
  };
  expect(check("A layer imports only the layers below it", tree)).toEqual([
    "src/errors/a.ts imports src/index.ts",
    "src/http/a.ts imports src/limiter/a.ts",
  ]);
});

test("the core imports no package and none of the limiter's other files", () => {
  const tree = { "src/limiter/core/a.ts": 'import "./b.ts"; import "../c.ts"; import "valibot";' };
  expect(check("The limiter's core imports nothing from outside itself", tree)).toEqual([
    "src/limiter/core/a.ts imports src/limiter/c.ts",
    "src/limiter/core/a.ts imports valibot",
  ]);
});

test("Redis imports the core's records, and not its state", () => {
  const code = ["store", "core/counters/counter", "core/state/state"].map(
    (name) => `import "../limiter/${name}.ts";`,
  );
  const tree = { "src/redis/a.ts": code.join("") };
  expect(check("Redis imports none of the limiter's state", tree)).toEqual([
    "src/redis/a.ts imports src/limiter/core/state/state.ts",
  ]);
});

test("a module of Node's is refused only where Workers would load it", () => {
  const tree = {
    "src/index.ts": 'import "routecord/runtime";',
    "src/client/web.ts": 'import "../http/both.ts";',
    "src/client/node.ts": 'import "../http/both.ts"; import "node:net";',
    "src/http/both.ts": 'import "node:zlib";',
  };
  expect(check("Code that Workers load imports no package, and no module of Node's", tree)).toEqual(
    ["src/http/both.ts imports node:zlib"],
  );
});

test("the core may use no clock, timer, promise or random number", async () => {
  const root = mkdtempSync(join(tmpdir(), "routecord-lint-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  cpSync(join(ROOT, ".oxlintrc.json"), join(root, ".oxlintrc.json"));
  const uses = [
    "Date.now()",
    "performance.now()",
    "setTimeout",
    "Promise.resolve()",
    "Math.random()",
  ];
  const code = uses.map((use, n) => `export const v${n} = ${use};\n`).join("");
  mkdirSync(join(root, "src/limiter/core"), { recursive: true });
  for (const file of ["core/a.ts", "a.ts"]) writeFileSync(join(root, "src/limiter", file), code);

  const oxlint = join(ROOT, "node_modules/.bin/oxlint");
  const { stdout } = await run(oxlint, ["--format=unix"], { cwd: root });
  expect(stdout.match(/^src\/\S+?:\d+/gm)?.sort()).toEqual(
    uses.map((_, n) => `src/limiter/core/a.ts:${n + 1}`),
  );
});
