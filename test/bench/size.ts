// Bundles a program that sends one message with each client, minified and gzipped. Nothing is run.
//   node -C routecord-source test/bench/size.ts
import { rmSync } from "node:fs";
import { builtinModules } from "node:module";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import type { BuildOptions } from "esbuild";
import { pack } from "../package/pack.ts";
import { createProject } from "../package/project.ts";
import { bundleForWorkers } from "../runtimes/bundle.ts";
import { printTable, writeResults } from "./harness/report.ts";

const MOST_GZIPPED = 47_000;

const PROGRAMS = {
  // This holds every function, as a client's resources cannot be shaken out.
  routecord: `import { createClient } from "routecord";
    await createClient({ token }).messages.create(id, { content: "hi" });`,
  "discord.js": `import { REST } from "@discordjs/rest";
    import { Routes } from "discord-api-types/v10";
    await new REST().setToken(token).post(Routes.channelMessages(id), { body: { content: "hi" } });`,
  discordeno: `import { createRestManager } from "@discordeno/rest";
    await createRestManager({ token }).sendMessage(id, { content: "hi" });`,
  oceanic: `import { Client } from "oceanic.js";
    await new Client({ auth: token }).rest.channels.createMessage(id, { content: "hi" });`,
  seyfert: `import { ApiHandler } from "seyfert";
    await new ApiHandler({ token }).proxy.channels(id).messages.post({ body: { content: "hi" } });`,
};

/** A client gets Node's modules for free, as under `nodejs_compat`, and its optional voice support. */
async function measure(contents: string, resolveDir: string) {
  const options = { stdin: { contents, resolveDir }, minify: true, write: false };
  const external = ["node:*", ...builtinModules, "@discordjs/voice"];
  const withNode: BuildOptions = { ...options, external };
  const plain = await bundleForWorkers(options).catch(() => undefined);
  const { outputFiles } = plain ?? (await bundleForWorkers(withNode));
  const bytes = outputFiles![0]!.contents;
  return {
    minified: bytes.length,
    gzipped: gzipSync(bytes, { level: 9 }).length,
    needsNode: !plain,
  };
}

const { directory, tarball } = await pack();
const peers = fileURLToPath(new URL(".", import.meta.url));
const sizes = [];
try {
  const { root } = await createProject(directory, tarball);
  for (const [client, program] of Object.entries(PROGRAMS)) {
    sizes.push({ client, ...(await measure(program, client === "routecord" ? root : peers)) });
  }
} finally {
  rmSync(directory, { recursive: true });
}

const kB = (bytes: number) => (bytes / 1000).toFixed(1);
printTable(
  ["For Workers", "minified, kB", "gzipped, kB", "imports Node's modules"],
  sizes.map(({ client, minified, gzipped, needsNode }) => [
    client,
    kB(minified),
    kB(gzipped),
    needsNode ? "yes" : "no",
  ]),
);
await writeResults("size", { sizes });
if (sizes[0]!.gzipped > MOST_GZIPPED) {
  console.error(`MISSED: routecord must be at most ${kB(MOST_GZIPPED)} kB gzipped`);
  process.exitCode = 1;
}
