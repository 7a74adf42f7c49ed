import { expect, test } from "vitest";
import { startFake } from "./wire.ts";

const POST = "POST /channels/1/messages";
const contents = (messages) => messages.map(({ content }) => content).join("");

function upload(payload, ...files: File[]) {
  const form = new FormData();
  form.set("payload_json", JSON.stringify(payload));
  files.forEach((file, n) => form.set(`files[${n}]`, file));
  return form;
}

test("a message can be read, edited and deleted, in its own channel only", async () => {
  const { fake, send, at, startMs } = await startFake({ limits: false });
  const { body: created } = await send(POST, { content: "a", embeds: [{ title: "t" }] });
  expect(created).toMatchObject({
    channel_id: "1",
    author: { id: fake.botId },
    embeds: [{ type: "rich", title: "t" }],
    timestamp: new Date(startMs).toISOString(),
    edited_timestamp: null,
  });
  const path = `/channels/1/messages/${created.id}`;
  expect((await send(`GET ${path}`)).body).toEqual(created);
  expect((await send(`GET /channels/2/messages/${created.id}`)).body.code).toBe(10008);

  at(5);
  const edited_timestamp = new Date(startMs + 5000).toISOString();
  const { body: edited } = await send(`PATCH ${path}`, { content: "b" });
  expect(edited).toEqual({ ...created, content: "b", edited_timestamp });
  expect(fake.messages("1")).toEqual([edited]);
  expect((await send(`PATCH ${path}`, { content: null })).body.content).toBe("");
  expect((await send(`PATCH ${path}`, { content: "c", embeds: null })).body.embeds).toEqual([]);

  expect((await send(`DELETE ${path}`)).status).toBe(204);
  for (const method of ["GET", "PATCH", "DELETE"]) {
    expect(await send(`${method} ${path}`)).toMatchObject({ status: 404, body: { code: 10008 } });
  }
  expect(fake.messages("1")).toEqual([]);
});

test("pages come newest first, however they are asked for", async () => {
  const { fake, send } = await startFake({ limits: false });
  const id = Object.fromEntries(
    "abcdefg".split("").map((content) => [content, fake.addMessage("1", { content }).id]),
  );
  const page = async (query) => contents((await send(`GET /channels/1/messages?${query}`)).body);
  expect(await page("")).toBe("gfedcba");
  expect(await page("limit=2")).toBe("gf");
  expect(await page(`before=${id.e}&limit=2`)).toBe("dc");
  expect(await page(`before=${id.a}`)).toBe("");
  expect(await page(`after=${id.b}&limit=2`)).toBe("dc");
  expect(await page(`after=${id.e}`)).toBe("gf");
  expect(await page("after=0&limit=3")).toBe("cba");
  expect(await page(`around=${id.d}&limit=3`)).toBe("edc");
  expect((await send("GET /channels/1/messages?limit=101")).body.code).toBe(50035);

  await send("POST /channels/1/messages/bulk-delete", { messages: [id.b, id.f] });
  expect(await page(`after=${id.b}`)).toBe("gedc");
});

test("an enforced nonce returns the first message, for one author and a few minutes", async () => {
  const { fake, send, at } = await startFake({ limits: false });
  const nonce = { nonce: "n", enforce_nonce: true };
  const first = await send(POST, { content: "a", ...nonce });
  expect((await send(POST, { content: "x", ...nonce })).body).toEqual(first.body);
  await send(POST, { content: "b", ...nonce }, "Bot other");
  at(121);
  await send(POST, { content: "c", ...nonce });
  await send(POST, { content: "d", nonce: "n" });
  await send("POST /webhooks/1/token", { content: "e", ...nonce });
  expect(contents(fake.messages("1"))).toBe("abcde");
});

test("files become attachments that can be downloaded, kept and dropped", async () => {
  const { fake, send } = await startFake({ limits: false });
  const bytes = Uint8Array.of(0, 13, 10, 255);
  const files = [new File([bytes], "画像 1.png", { type: "image/png" }), new File(["b"], "b.txt")];
  const { body } = await send(
    POST,
    upload({ content: "a", attachments: [{ id: 0, description: "d" }] }, ...files),
  );
  const [image] = body.attachments;
  expect(image).toMatchObject({ filename: "画像 1.png", description: "d", size: 4 });
  expect(new Uint8Array(await (await fetch(image.url)).arrayBuffer())).toEqual(bytes);
  expect(fake.calls[0].files[0]).toEqual({
    field: "files[0]",
    name: "画像 1.png",
    contentType: "image/png",
    bytes,
  });

  const edit = async (payload) => {
    const { attachments } = (await send(`PATCH /channels/1/messages/${body.id}`, payload)).body;
    return attachments.map(({ filename }) => filename);
  };
  expect(await edit(upload({}, new File(["c"], "c.txt")))).toEqual([
    "画像 1.png",
    "b.txt",
    "c.txt",
  ]);
  expect(await edit({ attachments: [{ id: image.id }] })).toEqual(["画像 1.png"]);
  expect(await edit({ attachments: [] })).toEqual([]);
});

test("a webhook posts to its channel, answers only when asked to wait, and can die", async () => {
  const { fake, send } = await startFake({ limits: false });
  const { body: hook } = await send("POST /channels/1/webhooks", { name: "hook" });
  const url = `/webhooks/${hook.id}/${hook.token}`;
  expect((await send(`POST ${url}`, { content: "a" }, null)).status).toBe(204);
  const { body } = await send(`POST ${url}?wait=true`, { content: "b" }, null);
  expect(body).toMatchObject({ channel_id: "1", webhook_id: hook.id });
  await send(`PATCH ${url}/messages/${body.id}`, { content: "c" }, null);
  await send(`POST ${url}?thread_id=2`, { content: "d" }, null);
  expect([contents(fake.messages("1")), contents(fake.messages("2"))]).toEqual(["ac", "d"]);

  await send(`DELETE /webhooks/${hook.id}`);
  expect(await send(`POST ${url}`, {}, null)).toMatchObject({ status: 404, body: { code: 10015 } });
});

test("an interaction is answered once, filled in, and followed up", async () => {
  const { fake, send } = await startFake({ limits: false });
  const { id, token, applicationId } = fake.createInteraction("1");
  const callback = `POST /interactions/${id}/${token}/callback`;
  const url = `/webhooks/${applicationId}/${token}`;
  const { body } = await send(`${callback}?with_response=true`, { type: 5, data: { flags: 64 } });
  expect((await send(`GET ${url}/messages/@original`)).body).toMatchObject({
    id: body.interaction.response_message_id,
    flags: 64 | 128,
  });
  expect((await send(callback, { type: 4, data: { content: "x" } })).body.code).toBe(40060);

  await send(`PATCH ${url}/messages/@original`, { content: "a" });
  expect((await send(`POST ${url}`, { content: "b" })).status).toBe(200);
  expect(fake.messages("1")).toMatchObject([{ content: "a", flags: 64 }, { content: "b" }]);
  expect(fake.calls.at(-1).name).toBe("interactions.createFollowup");

  await send("POST /webhooks/5/plain", { content: "c" });
  expect(fake.callsTo("interactions.createFollowup")).toHaveLength(1);
  await send(`DELETE ${url}/messages/@original`);
  expect((await send(`GET ${url}/messages/@original`)).status).toBe(404);
});

test("with recording and storing off, only the counts are kept", async () => {
  const { fake, send } = await startFake({ record: false, store: false });
  expect((await send(POST, { content: "a" })).body.content).toBe("a");
  expect((await send(POST, upload({}, new File(["b"], "b.txt")))).status).toBe(200);
  expect([fake.calls, fake.messages("1"), fake.stats.requests]).toEqual([[], [], 2]);
});

test("a forum post's message is stored under the thread's id, with its files", async () => {
  const { fake, send } = await startFake();
  const post = upload({ name: "a", message: { content: "hi" } }, new File(["x"], "a.txt"));
  const { id, message } = (await send("POST /channels/1/threads", post)).body;
  expect(fake.messages(id)).toEqual([message]);
  expect(message).toMatchObject({ id, channel_id: id, attachments: [{ size: 1 }] });
  expect(fake.messages(id)).toMatchObject([
    { id, content: "hi", attachments: [{ filename: "a.txt" }] },
  ]);
});

test("Slack's webhook answers ok", async () => {
  const { send } = await startFake();
  expect((await send("POST /webhooks/1/token/slack", { text: "hi" })).body).toBe("ok");
});
