import { readFileSync } from "node:fs";
import { createClient, ErrorCode } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { startEndpoint } from "../interactions/endpoint-process.ts";

const SOURCE = readFileSync(new URL("../../examples/slash-command.ts", import.meta.url), "utf8");

async function start(source = SOURCE) {
  const fake = await createFakeDiscord({ limits: false });
  onTestFinished(() => fake.close());
  const guild = fake.addGuild({ roles: [{ name: "Members" }, { name: "Mods" }] });
  const url = await startEndpoint(source, fake);
  return { fake, guild, url, user: fake.interact(url, { guildId: guild.id }) };
}

async function expectRolesListed(user) {
  const listed = await user.command("roles list");
  expect(listed.answer).toEqual({ type: 5, data: { flags: 64 } });
  const { content, attachments } = await listed.message();
  expect(content).toBe("3 roles, highest first.");
  expect(await (await fetch(attachments[0].url)).text()).toBe("Mods\nMembers\n@everyone\n");
}

test("it passes Discord's check of an endpoint, and lists roles after deferring", async () => {
  const { user } = await start();
  await user.ping();
  await expectRolesListed(user);
});

test("that test fails when the defer is removed", async () => {
  const broken = SOURCE.replace("await defer(interaction);", "");
  expect(broken).not.toBe(SOURCE);
  const { fake, user } = await start(broken);

  await expect(expectRolesListed(user)).rejects.toThrow("did not answer the interaction");

  const firstEdit = () => fake.callsTo("interactions.updateOriginal")[0];
  await vi.waitFor(
    () => expect(firstEdit()).toMatchObject({ status: 404, applied: false }),
    10_000,
  );
});

test("its button opens a modal that creates a role, for those who may", async () => {
  const { fake, guild, url, user } = await start();
  async function create(who, name) {
    const list = await (await who.command("roles list")).message();
    const modal = await who.click(list.id, "new-role");
    return (await (await who.submit(modal, { name, hoist: true })).message()).content;
  }
  const visitor = fake.interact(url, { guildId: guild.id, permissions: 0n });

  expect(await create(visitor, "Intruders")).toBe("You need the Manage Roles permission.");
  const answer = await create(user, "Helpers");

  const roles = await createClient({ token: "test", baseUrl: fake.baseUrl }).roles.list(guild.id);
  expect(roles.slice(3)).toMatchObject([{ name: "Helpers", hoist: true }]);
  expect(answer).toBe(`Created <@&${roles[3].id}>.`);
});

test("it completes a role's name, and describes that role", async () => {
  const { guild, user } = await start();
  const { answer } = await user.autocomplete("roles info", { name: "mo" });
  expect(answer.data.choices).toEqual([{ name: "Mods", value: "Mods" }]);

  const { content } = await (await user.command("roles info", { name: "Mods" })).message();
  expect(content).toBe(`<@&${guild.roles[1].id}> is at position 2.`);
});

test("it says so when its work fails", async () => {
  const { fake, user } = await start();
  fake.fail("roles.list", { status: 403, code: ErrorCode.MissingAccess });
  expect((await (await user.command("roles list")).message()).content).toBe("That did not work.");
});
