// A bot's tests, for either runner. `load` is `require` or `import`.
module.exports = ({ test, expect, beforeAll, afterEach, afterAll }, timers, load) => {
  let routecord, fake, discord;
  beforeAll(async () => {
    routecord = await load("routecord");
    fake = await (await load("routecord/testing")).createFakeDiscord({ limits: false });
    discord = routecord.createClient({ token: "test", baseUrl: fake.baseUrl });
  });
  afterEach(() => {
    timers.real();
    fake.reset();
  });
  afterAll(() => fake.close());

  test("a post reaches the fake, and its result compares as plain data", async () => {
    const channelId = fake.id();
    const message = await discord.messages.create(channelId, { content: "hi" });
    expect(message.mentions).toStrictEqual([]);
    expect(fake.messages(channelId)).toMatchObject([{ content: "hi" }]);
  });

  test("every kind of file is uploaded", async () => {
    const bytes = Uint8Array.of(97);
    const kinds = [
      "a",
      bytes,
      bytes.buffer,
      Buffer.from("a"),
      new Blob(["a"]),
      new Blob(["a"]).stream(),
    ];
    const files = kinds.map((data, n) => ({ name: `${n}.txt`, data }));
    await discord.messages.create(fake.id(), { files });
    expect(fake.calls[0].files.map((file) => [...file.bytes])).toEqual(kinds.map(() => [97]));
  });

  test("errors are instances of the exported classes", async () => {
    fake.fail("members.kick", { status: 403, code: 50013, message: "Missing Permissions" });
    const kick = discord.members.kick(fake.id(), fake.id());
    await expect(kick).rejects.toBeInstanceOf(routecord.DiscordError);

    const { verifyInteraction } = await load("routecord/interactions");
    const unsigned = new Request(fake.origin, { method: "POST", body: "{}" });
    const verified = verifyInteraction(unsigned, "ab".repeat(32));
    await expect(verified).rejects.toBeInstanceOf(routecord.RoutecordError);
  });

  test("calls go on under fake timers", async () => {
    timers.fake();
    const channelId = fake.id();
    for (const content of ["a", "b", "c"]) await discord.messages.create(channelId, { content });
    expect(fake.messages(channelId)).toHaveLength(3);
  });

  // With the clock stopped, a client that kept its own 50 a second would never finish.
  test("the fake lifts the client's global limit, so they share a limiter", async () => {
    timers.fake();
    await Promise.all(Array.from({ length: 300 }, () => discord.channels.get(fake.id())));
    expect(fake.calls).toHaveLength(300);
  });

  test("reset makes the client forget a dead token", async () => {
    fake.revoke("test");
    for (const call of [() => discord.guilds.get("1"), () => discord.channels.get("2")]) {
      await expect(call()).rejects.toBeInstanceOf(routecord.RoutecordError);
    }
    fake.reset();
    await expect(discord.channels.get("2")).resolves.toMatchObject({ id: "2" });
  });
};
