import { createHash, randomBytes } from "node:crypto";
import { openAsBlob } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { failure, listen, ok, reply, scripted, tooMany, transports } from "../scripted-server.ts";

const digest = (bytes) => createHash("sha1").update(new Uint8Array(bytes)).digest("hex");
const payloadOf = async (got) => JSON.parse((await got.form()).get("payload_json"));
const text = { name: "a.txt", data: "a" };

async function fileOnDisk(bytes) {
  const folder = await mkdtemp(join(tmpdir(), "upload-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "file"), bytes);
  return join(folder, "file");
}

describe.each(transports)("over %s", (_, fetch) => {
  test.each([100, 4_300_000])(
    "every kind of data, of %i bytes, survives retries byte for byte",
    async (size) => {
      const bytes = randomBytes(size);
      const reused = Buffer.concat([Buffer.from("pad"), bytes]).subarray(3);
      const kinds = [
        reused,
        new Uint8Array(bytes).buffer,
        await openAsBlob(await fileOnDisk(bytes)),
        Readable.from([bytes.subarray(0, 7), bytes.subarray(7)]),
        new Blob([bytes]).stream(),
      ];
      const files = [new File([bytes], "f.bin"), ...kinds.map((data) => ({ name: "f.bin", data }))];
      const { discord, seen } = await scripted([tooMany(0.01), reply(504), ok], { fetch });
      const sending = discord.messages.create("1", { files });
      reused.fill(0);
      await sending;
      expect(new Set(seen.map((got) => digest(got.bytes))).size).toBe(1);
      expect(seen[2].headers["content-length"]).toBe(String(seen[2].bytes.length));
      const form = await seen[2].form();
      for (const index of files.keys())
        expect(digest(await form.get(`files[${index}]`).arrayBuffer())).toBe(digest(bytes));
    },
  );

  test("an upload that outlasts the timeout but keeps moving is not killed", async () => {
    const { baseUrl } = await listen(async (request, response) => {
      let sinceRest = 0;
      let total = 0;
      for await (const chunk of request) {
        total += chunk.length;
        // The end is read at full speed: what the kernel buffers cannot be seen to move.
        if ((sinceRest += chunk.length) > 2e6 && total < 30e6) await sleep(130, (sinceRest = 0));
      }
      ok(response);
    });
    const { discord } = await scripted([], { baseUrl, timeoutMs: 1500, retries: 0, fetch });
    expect(
      await discord.messages.create("1", { files: [{ name: "a", data: new Uint8Array(48e6) }] }),
    ).toEqual({ id: "1" });
  });
});

test("an upload that stalls half-way times out, and is sent again since it cannot have been applied", async () => {
  let requests = 0;
  const { baseUrl } = await listen((request, response) => {
    if (++requests > 1) request.resume().on("end", () => ok(response));
  });
  const { discord } = await scripted([], { baseUrl, timeoutMs: 1000 });
  await discord.webhooks.execute("1", "t", { files: [{ name: "a", data: new Uint8Array(48e6) }] });
  expect(requests).toBe(2);
});

test("files[n] matches attachment n, and types are filled in", async () => {
  const { discord, seen } = await scripted();
  const files = [
    { name: "a.PNG", data: "", description: "alt" },
    new File(["b"], "b", { type: "audio/ogg" }),
    { ...text, contentType: "text/x-log" },
    { name: "d.xyz", data: "d" },
  ];
  await discord.webhooks.execute("1", "t", {
    content: "hi",
    files,
    attachments: [{ id: "1", title: "mine" }],
  });
  const form = await seen[0].form();
  expect(files.map((_, n) => form.get(`files[${n}]`).type)).toEqual([
    "image/png",
    "audio/ogg",
    "text/x-log",
    "application/octet-stream",
  ]);
  expect(await payloadOf(seen[0])).toEqual({
    content: "hi",
    attachments: [
      { id: "1", filename: "b", title: "mine" },
      { id: 0, filename: "a.PNG", description: "alt" },
      { id: 2, filename: "a.txt" },
      { id: 3, filename: "d.xyz" },
    ],
  });
});

test("what a file says of itself goes in its attachment", async () => {
  const { discord, seen } = await scripted();
  const details = { waveform: "AAcO", duration_secs: 1.5, title: "Hi", is_spoiler: true };
  const files = [{ ...text, ...details }];
  await discord.messages.create("1", { flags: 8192, files });
  const { attachments } = await payloadOf(seen[0]);
  expect(attachments).toEqual([{ id: 0, filename: "a.txt", ...details }]);
  const edit = discord.messages.update("1", "2", { files });
  expect((await failure(edit)).argument).toBe("attachments");
});

test("an edit keeps the caller's attachments, and invents none", async () => {
  const { discord, seen } = await scripted();
  await discord.messages.update("1", "2", { files: [text] });
  await discord.interactions.respond("1", "t", { type: 7, data: {}, files: [text] });
  await discord.messages.update("1", "2", { files: [text], attachments: [{ id: "999" }] });
  expect(await Promise.all(seen.map(payloadOf))).toEqual([
    {},
    { type: 7, data: {} },
    { attachments: [{ id: "999" }, { id: 0, filename: "a.txt" }] },
  ]);
  const described = discord.messages.update("1", "2", { files: [{ ...text, description: "alt" }] });
  expect((await failure(described)).argument).toBe("attachments");
});

test("interaction answers and forum posts list attachments inside their message", async () => {
  const { discord, seen } = await scripted();
  const attachments = [{ id: 0, filename: "a.txt" }];
  await discord.interactions.respond("1", "t", { type: 4, files: [text] });
  await discord.threads.create("1", { name: "n", message: { files: [text] } });
  await discord.threads.create("1", { name: "n", files: [] });
  expect(await payloadOf(seen[0])).toEqual({ type: 4, data: { attachments } });
  expect(await payloadOf(seen[1])).toEqual({ name: "n", message: { attachments } });
  expect(seen[2].json).toEqual({ name: "n" });
});

test.each([
  ["image two.png", "image two.png"],
  ["画像.png", "画像.png"],
  ["_a%.png", "_a%.png"],
  ['a"\r\nb.png', "a%22%0D%0Ab.png"],
])("the filename %j is sent as UTF-8", async (name, sent) => {
  const { discord, seen } = await scripted();
  await discord.messages.create("1", { files: [{ name, data: "a" }] });
  expect(String(seen[0].bytes)).toContain(`filename="${sent}"\r\n`);
});

test.each(["image/apng", "image/png; charset=utf-8", ""])(
  "a sticker typed %j goes as plain fields and image/png",
  async (type) => {
    const { discord, seen } = await scripted();
    await discord.stickers.create("1", {
      name: "s",
      tags: "t",
      file: new File(["x"], "s.png", { type }),
    });
    const { file, ...fields } = Object.fromEntries(await seen[0].form());
    expect(fields).toEqual({ name: "s", tags: "t", description: "" });
    expect(file.type).toBe("image/png");
  },
);

test("an invite's CSV goes in its own part", async () => {
  const { discord, seen } = await scripted();
  await discord.invites.setTargetUsers("a", { target_users_file: { name: "u.csv", data: "1\n2" } });
  const file = (await seen[0].form()).get("target_users_file");
  expect([file.type, await file.text()]).toEqual(["text/csv", "1\n2"]);
});

test("a call whose stream is slow keeps its place", async () => {
  const { discord, seen } = await scripted();
  async function* slow() {
    yield await sleep(50, "late");
  }
  await Promise.all([
    discord.messages.create("1", { files: [{ name: "a", data: slow() }] }),
    discord.messages.create("1", { content: "second" }),
  ]);
  expect(seen[1].json.content).toBe("second");
});

test("a file that cannot be sent whole is refused, and its lane moves on", async () => {
  const { discord, seen } = await scripted();
  const path = await fileOnDisk("before");
  const changed = await openAsBlob(path);
  await writeFile(path, "longer than before");
  const used = Readable.from(["a"]);
  await used.toArray();
  async function* endless() {
    for (const chunk = new Uint8Array(1 << 24); ;) yield chunk;
  }
  const broken = new Readable({ read: () => broken.destroy(new Error("disk")) });
  const files = [
    ...[changed, used, endless(), broken].map((data) => ({ name: "a", data })),
    { ...text, contentType: "a\r\nb: c" },
    new Blob([]),
  ];
  const errors = files.map((file) => failure(discord.messages.create("1", { files: [file] })));
  await discord.messages.create("1", {});
  expect((await Promise.all(errors)).map((error) => error.name)).toEqual(
    files.map(() => "ArgumentError"),
  );
  expect(seen).toHaveLength(1);
});

test("a stream that never ends times out", async () => {
  const { discord } = await scripted([ok], { timeoutMs: 50, retries: 0 });
  const error = await failure(
    discord.messages.create("1", { files: [{ name: "a", data: new ReadableStream() }] }),
  );
  expect(error.name).toBe("TimeoutError");
});

test.each([
  ["a Node stream", () => Readable.from(["a", "b", "c"])],
  ["a web stream", () => new Blob(["abc"]).stream()],
  ["a generator", () => Readable.from(["a", "b", "c"])[Symbol.asyncIterator]()],
])("%s goes whole to its first call, and is refused by any other", async (_, open) => {
  const { discord, seen } = await scripted();
  const post = (channel, data) =>
    discord.messages.create(channel, { files: [{ name: "a", data }] });
  const [shared, spent] = [open(), open()];
  await Readable.from(spent).toArray();
  const [, during] = await Promise.all([post("1", shared), failure(post("2", shared))]);
  for (const error of [during, await failure(post("3", shared)), await failure(post("4", spent))])
    expect(error.message).toContain("already read");
  expect(seen).toHaveLength(1);
  expect(await (await seen[0].form()).get("files[0]").text()).toBe("abc");
});

test("an empty Node stream is an empty file", async () => {
  const { discord, seen } = await scripted();
  await discord.messages.create("1", { files: [{ name: "a", data: Readable.from([]) }] });
  expect((await seen[0].form()).get("files[0]").size).toBe(0);
});

test.each(transports)(
  "over %s, a file that changed on disk is named as the cause",
  async (_, fetch) => {
    const { discord, seen } = await scripted([ok], { fetch });
    const path = await fileOnDisk("before");
    const files = [{ name: "a", data: await openAsBlob(path) }];
    await writeFile(path, "longer than before");
    expect((await failure(discord.webhooks.execute("1", "t", { files }))).argument).toBe("files");
    expect(seen).toHaveLength(0);
  },
);

test("attachments that are no array are refused by name", async () => {
  const { discord } = await scripted();
  const error = await failure(
    discord.messages.update("1", "2", { attachments: {}, files: [text] }),
  );
  expect(error.argument).toBe("attachments");
});
