import { execFile } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { functionNamesIn } from "../../codegen/generate/function-names.ts";
import manifest from "../../package.json" with { type: "json" };
import { ROOT } from "../types/compile.ts";
import { createProject, filesIn, WIDGETS } from "./project.ts";

function routecord(cwd, args, home = ROOT) {
  const command = ["--conditions=routecord-source", join(home, "src/cli/main.ts"), ...args];
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      command,
      { cwd, env: { ...process.env, NODE_PATH: "" } },
      (error, stdout, stderr) => {
        resolve({ code: error?.code ?? 0, stdout, stderr });
      },
    );
  });
}

/** A copy of the generator, with only these packages beside it. */
function install(project, packages) {
  const home = project.path("routecord");
  for (const part of [
    "package.json",
    "src/errors",
    "src/route-index",
    "codegen/generate",
    "src/cli",
    "src/routing",
  ]) {
    cpSync(join(ROOT, part), join(home, part), { recursive: true });
  }
  mkdirSync(join(home, "node_modules"));
  for (const name of packages) {
    symlinkSync(join(ROOT, "node_modules", name), join(home, "node_modules", name), "junction");
  }
  return home;
}

test.each([
  [["--version"], 0, "stdout", `${manifest.version}\n`],
  [["--help"], 0, "stdout", "  generate  "],
  [["generate", "-h"], 0, "stdout", "--index FILE"],
  [[], 2, "stderr", "Usage: routecord <command>"],
  [["constructor"], 2, "stderr", 'unknown command "constructor"'],
  [["generate", "--indx"], 2, "stderr", 'Run "routecord generate --help"'],
  [["generate", "--out="], 2, "stderr", "--out needs a path"],
  [["generate", "--index", "none.json"], 1, "stderr", "generate: none.json: no such file\n"],
])("routecord %j exits with %i", async (args, code, stream, text) => {
  const result = await routecord(createProject().root, args);
  expect(result[stream]).toContain(text);
  expect(result.code).toBe(code);
});

test("with no index of the user's, it writes the packaged SDK byte for byte", async () => {
  const project = createProject();
  expect(await routecord(project.root, ["generate"])).toMatchObject({ code: 0 });
  expect(filesIn(project.path("generated"))).toEqual(filesIn(join(ROOT, "generated")));
});

test("the manual's route reference is fresh", async () => {
  expect(await routecord(ROOT, ["generate", "--check"])).toMatchObject({ code: 0, stderr: "" });
  expect(readFileSync(join(ROOT, "docs/routes.md"), "utf8")).toContain(
    "| `channels.update` | PATCH | `/channels/{channel_id}` | `channel_id` |",
  );
});

test("it prefers the user's routes/index.json, and --check names what is stale", async () => {
  const project = createProject();
  project.write("routes/index.json", WIDGETS);
  const stale = await routecord(project.root, ["generate", "--check"]);
  expect(stale.code).toBe(1);
  expect(stale.stderr).toContain(join("generated", "index.ts"));
  const written = await routecord(project.root, ["generate"]);
  expect(written.stdout).toMatch(/^Wrote 2 functions to generated.\n2 functions are untyped/);
  expect((await routecord(project.root, ["generate", "--check"])).code).toBe(0);
});

test("a run names the functions that the earlier run wrote and it does not", async () => {
  const project = createProject([WIDGETS[0]]);
  const get = (name) => ({ get: { "x-routecord-function": name, responses: { 204: {} } } });
  const paths = { "/gizmo-boxes": get("gizmoBoxes.list"), "/widgets/spare": get("widgets.spare") };
  project.write("spec.json", { openapi: "3.1.0", paths });
  project.write("routes/index.json", [WIDGETS[0]]);
  const run = (...args) => routecord(project.root, ["generate", ...args]);
  const gone = "2 functions from generated:\n  gizmoBoxes.list\n  widgets.spare\nTo keep";

  expect(await run("--spec", "spec.json")).toMatchObject({ code: 0, stderr: "" });
  expect((await run("--check")).stderr).toContain(`would remove ${gone}`);
  expect(await run()).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`removed ${gone}`),
  });
  expect(await run()).toMatchObject({ code: 0, stderr: "" });
});

test("every function of the packaged SDK is found in its files", () => {
  const found = functionNamesIn(Object.values(filesIn(join(ROOT, "generated"))));
  const listed = readFileSync(join(ROOT, "docs/routes.md"), "utf8").match(
    /(?<=^\| `)\w+\.\w+(?=` \| [A-Z]+ \|)/gm,
  );
  expect(found.toSorted()).toEqual(listed.toSorted());
});

test("a missing optional peer is named, with the fix", async () => {
  const project = createProject();
  const home = install(project, ["jsonc-parser", "valibot", "prettier"]);
  const result = await routecord(project.root, ["generate", "--index", "index.json"], home);
  expect(result.code).toBe(1);
  expect(result.stderr).toMatch(/needs ts-morph.* npm install --save-dev ts-morph prettier\n$/);
});

test("a changed generator makes the output stale", async () => {
  const project = createProject();
  const home = install(project, ["jsonc-parser", "valibot", "prettier", "ts-morph"]);
  const args = ["generate", "--index", "index.json"];
  expect((await routecord(project.root, args, home)).code).toBe(0);
  appendFileSync(join(home, "codegen/generate/emit-ids.ts"), 'CORE_KINDS.push("added");');
  const { stderr } = await routecord(project.root, [...args, "--check"], home);
  expect(stderr).toContain("the output is stale");
});
