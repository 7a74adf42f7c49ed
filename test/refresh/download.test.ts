import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { create } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { sourceUrls } from "../../codegen/refresh/sources.ts";
import { createProject, PAGE } from "./project.ts";

const NOTHING_LOCAL = { spec: undefined, userdoccers: undefined };

/** Serves the project's sources as GitHub does: the archive is behind a redirect. */
async function serveSources(project, change = (files) => files) {
  mkdirSync(project.path("repo-HEAD", "pages", "resources"), { recursive: true });
  writeFileSync(project.path("repo-HEAD", "pages", "resources", "gadget.mdx"), PAGE);
  writeFileSync(project.path("repo-HEAD", "README.mdx"), PAGE.replace("/gadgets", "/not-a-page"));
  const files = change({
    "/openapi.json": readFileSync(project.options.spec),
    "/repo.tar.gz": await buffer(create({ cwd: project.path(), gzip: true }, ["repo-HEAD"])),
  });
  const server = createServer(({ url }, response) => {
    if (url === "/archive") response.writeHead(302, { location: "/repo.tar.gz" }).end();
    else response.writeHead(files[url] ? 200 : 404).end(files[url]);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;
  return sourceUrls({
    ROUTECORD_SPEC_URL: `${origin}/openapi.json`,
    ROUTECORD_USERDOCCERS_URL: `${origin}/archive`,
  });
}

test("downloaded sources give the same files as local ones", async () => {
  const project = await createProject();
  const outcome = await project.run({ ...NOTHING_LOCAL, check: true }, await serveSources(project));
  expect(outcome).toMatchObject({ ok: true, verdict: expect.stringContaining("is current") });
});

test.each([
  ["is missing", () => ({}), /openapi\.json \(status 404\)\. Pass --spec/],
  [
    "is not JSON",
    (files) => ({ ...files, "/openapi.json": "<html>" }),
    /Could not download .*openapi\.json/,
  ],
  ["is not an archive", (files) => ({ ...files, "/repo.tar.gz": "<html>" }), /Pass --userdoccers/],
  [
    "is cut short",
    (files) => ({ ...files, "/repo.tar.gz": files["/repo.tar.gz"].subarray(0, 150) }),
    /Pass --userdoccers/,
  ],
])("a download that %s is named, even when forced", async (_, change, message) => {
  const project = await createProject();
  const urls = await serveSources(project, change);
  await expect(project.run({ ...NOTHING_LOCAL, force: true }, urls)).rejects.toThrow(message);
});

test("the sources default to their own repositories", () => {
  expect(sourceUrls({})).toEqual({
    spec: "https://raw.githubusercontent.com/discord/discord-api-spec/HEAD/specs/openapi.json",
    userdoccers: "https://github.com/discord-userdoccers/discord-userdoccers/archive/HEAD.tar.gz",
  });
});
