import { globSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { buildConnector, Client } from "undici";
import { expect, test } from "vitest";
import { runProgram } from "../client/run-program.ts";

const require = createRequire(import.meta.url);
/** undici does not promise these paths, and package.json takes any release of its major version. */
const PUBLIC_AS = {
  "undici/lib/core/connect.js": buildConnector,
  "undici/lib/dispatcher/client.js": Client,
};

test("each file that we import from undici holds what its main entry exports", () => {
  const imported = globSync(`${import.meta.dirname}/../../src/**/*.ts`).flatMap(
    (file) => readFileSync(file, "utf8").match(/(?<=")undici\/[^"]+/g) ?? [],
  );
  expect(new Set(imported)).toEqual(new Set(Object.keys(PUBLIC_AS)));
  for (const [path, exported] of Object.entries(PUBLIC_AS)) expect(require(path)).toBe(exported);
});

test("loading those files installs no global dispatcher", async () => {
  const { stdout } = await runProgram(`
    createClient();
    console.log(Object.getOwnPropertySymbols(globalThis).map(String).join());`);
  expect(stdout).not.toContain("undici");
});
