import { inspect } from "node:util";
import { expect, test } from "vitest";
import { failure, ok, reply, scripted, TOKEN, tooMany, transports } from "../scripted-server.ts";

const SECRET = "gateway-key-123";

test.each(transports)("over %s, headers go on each attempt of one call", async (_, fetch) => {
  const { discord, seen } = await scripted([tooMany(0.01), ok], { fetch });
  const headers = { "X-GitHub-Event": "push", "User-Agent": "Mine (x, 1)", "x-none": undefined };
  await discord.webhooks.executeGithub("1", "t", {}, { headers });
  await discord.channels.get("1", { headers: new Headers({ "X-Trace": "7" }) });
  await discord.channels.get("1");
  for (const got of seen.slice(0, 2)) {
    expect(got.headers).toMatchObject({ "x-github-event": "push", "user-agent": "Mine (x, 1)" });
    expect(got.headers).not.toHaveProperty("x-none");
  }
  expect(seen[2]).toMatchObject({
    url: "/channels/1",
    headers: { "x-trace": "7", authorization: `Bot ${TOKEN}` },
  });
  expect(seen[3].headers).not.toHaveProperty("x-trace");
});

test.each([
  [{ AUTHORIZATION: SECRET }, "use the option auth"],
  [new Headers({ authorization: SECRET }), "use the option auth"],
  [{ "X-Audit-Log-Reason": SECRET }, "use the option reason"],
  ...["Host", "Content-Length", "Content-Type", "Transfer-Encoding", "Accept-Encoding"].map(
    (name) => [{ [name]: SECRET }, `cannot set ${name.toLowerCase()}`],
  ),
  [{ "Proxy-Authorization": SECRET }, "cannot set proxy-authorization"],
  [{ "x-a": `${SECRET}\r\nauthorization: b` }, "one line"],
  [{ "x-a": `${SECRET}\n` }, "one line"],
  [{ "x-a": `${SECRET}\u010a` }, "one line"],
  [{ "x-a": [SECRET] }, "as a string"],
  [{ [`x-key: ${SECRET}`]: "1" }, "invalid name"],
  [{ "authorization ": SECRET }, "invalid name"],
  [{ "x-a": SECRET, "X-A": "2" }, "x-a twice"],
  [`x-a: ${SECRET}`, "must be an object"],
])("bad headers are refused, and not quoted: case %#", async (headers, problem) => {
  const { discord, seen } = await scripted();
  const error = await failure(discord.channels.get("1", { headers }));
  expect(error).toMatchObject({ argument: "headers", message: expect.stringContaining(problem) });
  expect(inspect(error)).not.toContain(SECRET);
  expect(seen).toEqual([]);
});

test("an answer that echoes a header does not put it in the error", async () => {
  const { discord } = await scripted([reply(403, { message: `Bad key ${SECRET}` })]);
  const headers = { "x-gateway": `Key ${SECRET}` };
  const error = await failure(discord.channels.get("1", { headers }));
  expect(error.message).toContain("Bad key [secret]");
  expect(inspect(error)).not.toContain(SECRET);
});
