import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { extract } from "tar";
import { EnvHttpProxyAgent, fetch } from "undici";
import { InputError } from "../../src/route-index/input-error.ts";
import { parseJson, readText } from "../../src/route-index/json-file.ts";
import { readUserdoccers, type Userdoccers } from "./userdoccers/index.ts";

export interface SourceUrls {
  spec: string;
  /** A gzipped tar of the repository. */
  userdoccers: string;
}

const MAX_DOWNLOAD_MB = 512;
const TIMEOUT_MS = 300_000;

export function sourceUrls(env: NodeJS.ProcessEnv): SourceUrls {
  return {
    spec:
      env["ROUTECORD_SPEC_URL"] ??
      "https://raw.githubusercontent.com/discord/discord-api-spec/HEAD/specs/openapi.json",
    userdoccers:
      env["ROUTECORD_USERDOCCERS_URL"] ??
      "https://github.com/discord-userdoccers/discord-userdoccers/archive/HEAD.tar.gz",
  };
}

async function download<Result>(
  url: string,
  option: string,
  read: (body: Readable) => Promise<Result>,
): Promise<Result> {
  const dispatcher = new EnvHttpProxyAgent({ maxResponseSize: MAX_DOWNLOAD_MB * 2 ** 20 });
  try {
    const answer = await fetch(url, { dispatcher, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!answer.ok || !answer.body) throw new Error(`status ${answer.status}`);
    return await read(Readable.fromWeb(answer.body));
  } catch (error) {
    const { message, cause } = error as Error;
    const why = cause instanceof Error ? cause.message : message;
    throw new InputError(`Could not download ${url} (${why}). Pass ${option} to use a local copy.`);
  } finally {
    await dispatcher.destroy();
  }
}

export async function loadSpec(file: string | undefined, urls: SourceUrls): Promise<unknown> {
  return file === undefined ? download(urls.spec, "--spec", json) : parseJson(readText(file), file);
}

export async function loadUserdoccers(
  directory: string | undefined,
  urls: SourceUrls,
  settingsFile: string,
): Promise<Userdoccers> {
  if (directory !== undefined) return readUserdoccers(directory, settingsFile);
  const cwd = await mkdtemp(join(tmpdir(), "routecord-userdoccers-"));
  try {
    const filter = (path: string): boolean => /^[^/]+\/pages\/.*\.mdx$/.test(path);
    await download(urls.userdoccers, "--userdoccers", (body) =>
      extract({ input: body, cwd, strip: 2, strict: true, filter }),
    );
    return await readUserdoccers(cwd, settingsFile);
  } finally {
    await rm(cwd, { recursive: true });
  }
}
