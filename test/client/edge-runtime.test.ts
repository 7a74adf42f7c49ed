import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { createFakeDiscord } from "routecord/testing";
import { expect, test } from "vitest";

const ROUTE = `
  import { createClient } from "routecord";
  const discord = createClient({ token: "test", baseUrl });
  finish(discord.messages.create("1", { content: "hi" }).finally(() => discord.close()));`;

test("a call uses no function of a process that only stands in for Node's, as in Next.js", async () => {
  await using fake = await createFakeDiscord();
  const { outputFiles } = await build({
    stdin: { contents: ROUTE, resolveDir: import.meta.dirname },
    alias: { "routecord/runtime": "./src/client/web.ts" },
    tsconfigRaw: {},
    conditions: ["routecord-source"],
    bundle: true,
    write: false,
  });
  // There, each of Node's functions throws, and each of its other fields is undefined.
  const used = [];
  const stubs = Object.keys(process)
    .filter((name) => typeof process[name] === "function")
    .map((name) => [name, (task) => (used.push(name), task?.())]);
  const web = { fetch, URL, URLSearchParams, Headers, Blob, TextEncoder, TextDecoder, crypto };
  const timing = { setTimeout, clearTimeout, performance, AbortController, AbortSignal };
  const host = { process: { env: {}, ...Object.fromEntries(stubs) }, baseUrl: fake.baseUrl };

  const message = await new Promise((finish) =>
    runInNewContext(outputFiles[0].text, { ...web, ...timing, ...host, finish }),
  );

  expect(message).toMatchObject({ content: "hi" });
  expect(used).toEqual([]);
});
