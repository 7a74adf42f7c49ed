import { expect, test } from "vitest";
import { createProject } from "./project.ts";

const allow = { compilerOptions: { allowImportingTsExtensions: true } };
const extensionsIn = (project) => [
  ...new Set(Object.values(project.output()).flatMap((text) => text.match(/\.[jt]s(?=";)/g) ?? [])),
];

test.each([
  ["no tsconfig.json", {}, ".ts"],
  ["an empty one", { "tsconfig.json": "" }, ".js"],
  ["one that does not allow .ts", { "tsconfig.json": { compilerOptions: {} } }, ".js"],
  ["one that allows it", { "tsconfig.json": allow }, ".ts"],
  [
    "one that rewrites it, saved with a BOM, comments and trailing commas",
    {
      "tsconfig.json":
        '\uFEFF{\r\n// why\r\n"compilerOptions": { "rewriteRelativeImportExtensions": true, },\r\n}',
    },
    ".ts",
  ],
  ["one that extends a file", { "tsconfig.json": { extends: "./a" }, "a.json": allow }, ".ts"],
  [
    "one that extends a package",
    {
      "tsconfig.json": { extends: ["./a.json", "@tsconfig/base"] },
      "a.json": { compilerOptions: { allowImportingTsExtensions: false } },
      "node_modules/@tsconfig/base/tsconfig.json": allow,
    },
    ".ts",
  ],
  [
    "one that overrides its base",
    {
      "tsconfig.json": { extends: "./a", compilerOptions: { allowImportingTsExtensions: false } },
      "a.json": allow,
    },
    ".js",
  ],
  ["a nearer one", { "tsconfig.json": allow, "sdk/tsconfig.json": {} }, ".js"],
])("the SDK's imports follow the project: %s", async (_, files, extension) => {
  const project = createProject();
  for (const [file, content] of Object.entries(files)) project.write(file, content);
  await project.generate();
  expect(extensionsIn(project)).toEqual([extension]);
});

test("the option overrides the project, and a change of either is a change of input", async () => {
  const project = createProject();
  await project.generate();
  project.write("tsconfig.json", {});
  await project.generate();
  expect(extensionsIn(project)).toEqual([".js"]);
  await project.generate({ importExtension: "ts" });
  expect(extensionsIn(project)).toEqual([".ts"]);
});

test.each([
  ["./missing", 'cannot find "./missing", which it extends'],
  ["./tsconfig.json", "it extends itself"],
])("a tsconfig.json that extends %s is named", async (base, cause) => {
  const project = createProject();
  project.write("tsconfig.json", { extends: base });
  await expect(project.generate()).rejects.toThrow(`tsconfig.json: ${cause}`);
});
