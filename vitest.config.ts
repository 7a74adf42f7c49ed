import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import tsconfig from "./tsconfig.json" with { type: "json" };

// Tests import the package by name and get its source, as the type checker does.
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [file]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fileURLToPath(new URL(String(file), import.meta.url)),
}));

/** These folders test the packed package. They install things, so each has a script of its own. */
const PACKED = ["package", "runtimes"];

export default defineConfig(({ mode }) => ({
  resolve: { alias },
  test: PACKED.includes(mode)
    ? {
        include: [`test/${mode}/*.test.ts`],
        globalSetup: "test/package/pack.ts",
        testTimeout: 180_000,
        hookTimeout: 180_000,
      }
    : {
        include: ["test/**/*.test.ts"],
        exclude: ["**/node_modules/**", ...PACKED.map((folder) => `test/${folder}/**`)],
        testTimeout: 30_000,
        hookTimeout: 60_000,
      },
}));
