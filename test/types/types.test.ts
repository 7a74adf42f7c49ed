import { join } from "node:path";
import { expect, test } from "vitest";
import { compile } from "./compile.ts";

// The programs are only compiled. A line under `@ts-expect-error` fails when it does compile.
test.each(["programs", "strict-ids"])("the files in %s compile as marked", async (directory) => {
  expect(await compile(join(import.meta.dirname, directory))).toBe("");
});

test("builders and generated code need no strict compiler settings", async () => {
  const errors = (await compile(join(import.meta.dirname, "not-strict"))).match(/^\S.*/gm) ?? [];
  // Our own sources do need them, but users get those as declarations.
  expect(errors.filter((line) => !/^\S*src[\\/]/.test(line))).toEqual([]);
});
