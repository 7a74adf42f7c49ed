import { join } from "node:path";
import { expect, test } from "vitest";
import { compile } from "./compile.ts";

// The programs are only compiled. A line under `@ts-expect-error` fails when it does compile.
test.each(["programs", "strict-ids", "not-strict"])(
  "the files in %s compile as marked",
  async (directory) => {
    expect(await compile(join(import.meta.dirname, directory))).toBe("");
  },
);
