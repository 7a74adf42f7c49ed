import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject, NO_SCHEMAS, WIDGETS } from "./project.ts";

const TYPED = {
  ...NO_SCHEMAS,
  operations: {
    "GET /widgets": { name: "widgets.list", params: [], result: { kind: "ref", name: "Widget" } },
  },
  types: { Widget: { kind: "object", fields: { size: { kind: "integer" } } } },
};

async function generated() {
  const project = createProject(WIDGETS, TYPED);
  await project.generate();
  return { ...project, before: project.output() };
}

test("the bytes depend on neither the place, the index's order, its encoding nor a prettier config", async () => {
  const { before } = await generated();
  const saved = `\uFEFF${JSON.stringify(WIDGETS.toReversed(), null, 4).replaceAll("\n", "\r\n")}`;
  const other = createProject(saved, `\uFEFF${JSON.stringify(TYPED)}`);
  other.write(".prettierrc", { semi: false, singleQuote: true, printWidth: 40 });
  other.write(".editorconfig", "[*]\nindent_style = tab\n");
  await other.generate();
  expect(other.output()).toEqual(before);
});

test("an unchanged run rewrites nothing", async () => {
  const project = await generated();
  const { ino } = statSync(project.path("sdk/index.ts"));
  expect(await project.generate()).toEqual({ functions: 2, untyped: 1, changed: [], removed: [] });
  expect(statSync(project.path("sdk/index.ts")).ino).toBe(ino);
});

test.each([
  ["edited", (p) => p.write("sdk/index.ts", p.read("sdk/index.ts").replace("Client", "Clieny"))],
  ["replaced", (p) => p.write("sdk/index.ts", "export {};")],
  ["deleted", (p) => rmSync(p.path("sdk/index.ts"))],
])("a file %s by hand fails the check, and is restored", async (_, damage) => {
  const project = await generated();
  damage(project);
  const damaged = project.output();
  expect((await project.generate({ check: true })).changed).toEqual([project.path("sdk/index.ts")]);
  expect(project.output()).toEqual(damaged);
  await project.generate();
  expect(project.output()).toEqual(project.before);
});

test("a changed index or changed schemas fail the check every time", async () => {
  for (const [file, content] of [
    ["index.json", [{ ...WIDGETS[0], global: false }, WIDGETS[1]]],
    ["schemas.json", NO_SCHEMAS],
  ]) {
    const project = await generated();
    project.write(file, content);
    expect((await project.generate({ check: true })).changed).not.toEqual([]);
    expect((await project.generate({ check: true })).changed).not.toEqual([]);
  }
});

test("output checked out with CRLF is not stale", async () => {
  const project = await generated();
  for (const [file, text] of Object.entries(project.before)) {
    project.write(`sdk/${file}`, text.replaceAll("\n", "\r\n"));
  }
  expect((await project.generate({ check: true })).changed).toEqual([]);
});

test("only the generator's own files are deleted", async () => {
  const project = await generated();
  const file = project.fileWith(/\bsize\b/);
  const widgets = project.read(file);
  const mine = { "sdk/notes.md": "mine", "sdk/types/copy.ts": widgets, "outside.ts": widgets };
  for (const [name, text] of Object.entries(mine)) project.write(name, text);
  const list = "sdk/routecord-files.txt";
  project.write(list, `${project.read(list)}../outside.ts\nnotes.md\ntypes/copy.ts\n`);

  project.write("schemas.json", NO_SCHEMAS);
  await project.generate();
  expect(existsSync(project.path(file))).toBe(false);
  for (const [name, text] of Object.entries(mine)) expect(project.read(name)).toBe(text);
});

test("a resource that leaves the index leaves no file behind", async () => {
  const project = await generated();
  project.write("index.json", [WIDGETS[1]]);
  await project.generate();
  const fresh = createProject([WIDGETS[1]], TYPED);
  await fresh.generate();
  expect(project.output()).toEqual(fresh.output());
});

test("inputs in memory give the same output as files, and are named in messages", async () => {
  const { before } = await generated();
  const project = createProject("", "");
  const schemas = { file: "merged", text: JSON.stringify(TYPED) };
  const index = { file: "merged", text: JSON.stringify(WIDGETS) };
  expect(await project.generate({ index, schemas })).toMatchObject({ functions: 2, untyped: 1 });
  expect(project.output()).toEqual(before);
  const run = project.generate({ index: { file: "merged", text: "[]" }, schemas });
  await expect(run).rejects.toThrow("merged: the list has no routes");
});

test("a user's file is never overwritten", async () => {
  const project = createProject();
  project.write("sdk/index.ts", "mine");
  await expect(project.generate()).rejects.toThrow("index.ts was not written by routecord");
  expect(project.output()).toEqual({ "index.ts": "mine" });
});

test("nor is one named as the reference", async () => {
  const project = createProject();
  project.write("README.md", "mine");
  const run = project.generate({ reference: project.path("README.md") });
  await expect(run).rejects.toThrow("README.md was not written by routecord");
  expect(project.read("README.md")).toBe("mine");
});

test("a directory in a file's place is named", async () => {
  const project = createProject();
  project.write("sdk/index.ts/note.txt", "mine");
  await expect(project.generate()).rejects.toThrow("index.ts: expected a file");
});

test.each([
  ["not JSON", "[{"],
  ["a duplicate", [...WIDGETS, WIDGETS[0]]],
  ["colliding names", ["/a/b-c", "/a/b_c"].map((path) => ({ method: "GET", path }))],
])("after an index with %s, the old output is whole", async (_, index) => {
  const project = await generated();
  project.write("index.json", index);
  await expect(project.generate()).rejects.toThrow("index.json: ");
  expect(project.output()).toEqual(project.before);
});

test("when the last file cannot be written, the old output is whole", async () => {
  const project = await generated();
  project.write("index.json", [WIDGETS[1]]);
  mkdirSync(project.path(`routes.md.${process.pid}.tmp`));
  await expect(project.generate({ reference: project.path("routes.md") })).rejects.toThrow(
    "EISDIR",
  );
  expect(project.output()).toEqual(project.before);
});
