import { availableParallelism } from "node:os";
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
        // The package's tests wait on nothing but processes, so they can fill every core.
        maxWorkers: mode === "package" ? availableParallelism() : 1,
        testTimeout: 180_000,
        hookTimeout: 180_000,
      }
    : {
        include: ["test/**/*.test.ts"],
        exclude: ["**/node_modules/**", ...PACKED.map((folder) => `test/${folder}/**`)],
        // Much of the time goes on waiting out limits, so even two cores can run three files.
        maxWorkers: Math.max(3, availableParallelism() - 1),
        testTimeout: 30_000,
        hookTimeout: 60_000,
      },
}));
