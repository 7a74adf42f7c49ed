import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { afterAll, expect } from "vitest";
import { generate } from "../../codegen/generate/generate.ts";

const parent = mkdtempSync(join(tmpdir(), "routecord-generate-"));
afterAll(() => rmSync(parent, { recursive: true, force: true }));

export const NO_SCHEMAS = { version: 1, operations: {}, types: {}, constants: {} };

export const WIDGETS = [
  { method: "GET", path: "/widgets", name: "List widgets" },
  { method: "PATCH", path: "/guilds/{guild_id}/widgets/{widget_id}", major: "guild_id" },
];

/** A user's directory, holding an index and schemas. Values that are not text are saved as JSON. */
export function createProject(index: unknown = WIDGETS, schemas: unknown = NO_SCHEMAS) {
  const root = mkdtempSync(join(parent, "project-"));
  const path = (file: string) => join(root, file);
  const write = (file: string, content: unknown) => {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(path(file), typeof content === "string" ? content : JSON.stringify(content));
  };
  write("package.json", { type: "module" });
  write("index.json", index);
  write("schemas.json", schemas);
  const inputs = { index: path("index.json"), schemas: path("schemas.json"), out: path("sdk") };
  return {
    root,
    path,
    write,
    read: (file: string) => readFileSync(path(file), "utf8"),
    generate: (options = {}) => generate({ ...inputs, ...options }),
    /** The one generated file that matches, as `read` and `write` name it. */
    fileWith(pattern: RegExp) {
      const found = Object.entries(filesIn(path("sdk"))).filter(([, text]) => pattern.test(text));
      expect(found).toHaveLength(1);
      return join("sdk", found[0]![0]);
    },
    output: () => filesIn(path("sdk")),
  };
}

/** The text of every file under a directory, by relative path. */
export function filesIn(directory: string) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    files.map((file) => [relative(directory, file), readFileSync(file, "utf8")]),
  );
}
