import { cpSync, readFileSync } from "node:fs";
import { expect, inject, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { run } from "../run.ts";
import { createProject } from "./project.ts";

const { directory, tarball } = inject("packed");

const UNDER_JEST = `
  const timers = {
    fake: () => jest.useFakeTimers({ doNotFake: ["nextTick", "queueMicrotask", "setImmediate"] }),
    real: () => jest.useRealTimers(),
  };
  require("./bot.cjs")(globalThis, timers, require);`;

const UNDER_VITEST = `
  import * as vitest from "vitest";
  import defineTests from "./bot.cjs";
  const timers = { fake: () => vitest.vi.useFakeTimers(), real: () => vitest.vi.useRealTimers() };
  defineTests(vitest, timers, (name) => import(name));`;

test.each([
  ["jest", "30", "commonjs", UNDER_JEST, ["--json"]],
  ["vitest", manifest.devDependencies.vitest, "module", UNDER_VITEST, ["run", "--reporter=json"]],
])(
  "a bot's tests pass under %s, with no configuration",
  async (runner, version, type, code, args) => {
    const project = await createProject(directory, tarball, `${runner}@${version}`);
    project.write("package.json", { private: true, type });
    project.write("bot.test.js", code);
    cpSync(new URL("runners/bot.cjs", import.meta.url), project.path("bot.cjs"));

    const bin = project.path(`node_modules/.bin/${runner}`);
    const { status, stdout, stderr } = await run(
      bin,
      [...args, "--outputFile=report.json"],
      project.options,
    );
    expect(status, stderr + stdout).toBe(0);
    const report = JSON.parse(readFileSync(project.path("report.json"), "utf8"));
    expect(report).toMatchObject({ numPassedTests: 6, numTotalTests: 6 });
  },
);

test("the fake follows node:test's mocked timers", async () => {
  const project = await createProject(directory, tarball);
  cpSync(new URL("../testing/mock-timers.ts", import.meta.url), project.path("timers.ts"));
  expect(await project.node("--test-reporter=tap", "timers.ts")).toMatch(
    /# pass [1-9]\d*\n# fail 0/,
  );
});
