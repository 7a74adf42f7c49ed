import { Permission as P } from "routecord";
import { outranks, permissionsOf } from "routecord/permissions";
import { describe, expect, test } from "vitest";

const ALL = Object.values(P).reduce((all, bit) => all | bit);
const TALK = P.ViewChannel | P.SendMessages;
const OF_SENDING = P.MentionEveryone | P.SendTTSMessages | P.AttachFiles | P.EmbedLinks;

const role = (id, position, bits = 0n) => ({ id, position, permissions: String(bits) });
const guildOf = (everyone, ...roles) => ({
  id: "1",
  owner_id: "9",
  roles: [role("1", 0, everyone), ...roles],
});
const member = (id, ...roles) => ({ user: { id }, roles });
const allow = (id, bits) => ({ id, allow: String(bits), deny: "0" });
const deny = (id, bits) => ({ id, allow: "0", deny: String(bits) });
const channel = (type, ...overwrites) => ({ id: "50", type, permission_overwrites: overwrites });
const thread = { id: "51", type: 11, parent_id: "50" };
const ada = member("7");

test("a role's allow beats another's deny, whatever their order, and a member's overwrite both", () => {
  const guild = guildOf(TALK, role("2", 1), role("3", 2));
  const both = member("7", "2", "3");
  const ofRoles = [
    allow("2", P.SendMessages),
    deny("3", P.SendMessages),
    deny("1", P.SendMessages),
  ];
  expect(permissionsOf(guild, both, channel(0, ...ofRoles))).toBe(TALK);
  const own = deny("7", P.SendMessages);
  expect(permissionsOf(guild, both, channel(0, own, ...ofRoles))).toBe(P.ViewChannel);
});

test("a guild or a member that is changed in place gives the new answer", () => {
  const guild = guildOf(0n, role("2", 1, P.KickMembers), role("3", 2, P.BanMembers));
  const held = member("7", "2");
  const after = (_change) => permissionsOf(guild, held);
  expect(after(undefined)).toBe(P.KickMembers);
  expect(after((guild.roles[1].permissions = String(P.Speak)))).toBe(P.Speak);
  expect(after((held.roles[0] = "3"))).toBe(P.BanMembers);
  expect(after(held.roles.push("2"))).toBe(P.BanMembers | P.Speak);
  expect(after(guild.roles.reverse())).toBe(P.BanMembers | P.Speak);
  expect(after((guild.roles[2].permissions = "1"))).toBe(P.BanMembers | P.Speak | 1n);
  expect(() => after(guild.roles.shift())).toThrow("names the role 3");
});

test("a bit that is newer than this package is kept", () => {
  expect(permissionsOf(guildOf(TALK | (1n << 70n)), ada, channel(0))).toBe(TALK | (1n << 70n));
});

describe("the documented rules that discord.js leaves out", () => {
  test("Administrator gives every bit in the guild as well as in a channel", () => {
    expect(permissionsOf(guildOf(P.Administrator), ada)).toBe(ALL);
  });

  test("without View Channel there is nothing in the channel", () => {
    const guild = guildOf(TALK | P.ManageChannels);
    expect(permissionsOf(guild, ada, channel(0, deny("1", P.ViewChannel)))).toBe(0n);
  });

  test("without Send Messages there are no mentions, speech, files or embeds", () => {
    const guild = guildOf(TALK | OF_SENDING | P.AddReactions);
    const bits = permissionsOf(guild, ada, channel(0, deny("1", P.SendMessages)));
    expect(bits).toBe(P.ViewChannel | P.AddReactions);
  });

  test("without Connect a voice channel or a stage cannot be managed, spoken in or read", () => {
    const everyone = TALK | P.ManageChannels | P.Speak | P.ReadMessageHistory;
    expect(permissionsOf(guildOf(everyone), ada, channel(2))).toBe(TALK);
    expect(permissionsOf(guildOf(everyone), ada, channel(13))).toBe(TALK);
    expect(permissionsOf(guildOf(everyone), ada, channel(0))).toBe(everyone);
  });

  test("a thread does not inherit Send Messages", () => {
    expect(permissionsOf(guildOf(TALK | OF_SENDING), ada, thread, channel(0))).toBe(P.ViewChannel);
  });

  test("Send Messages in Threads is enough in a thread of a read-only channel", () => {
    const everyone = TALK | OF_SENDING | P.SendMessagesInThreads;
    const parent = channel(5, deny("1", P.SendMessages));
    expect(permissionsOf(guildOf(everyone), ada, thread, parent)).toBe(everyone);
    expect(permissionsOf({ ...guildOf(everyone), channels: [parent] }, ada, thread)).toBe(everyone);
  });

  test("a timeout leaves only reading until it ends, except to the owner and administrators", () => {
    const read = P.ViewChannel | P.ReadMessageHistory;
    const guild = guildOf(read | P.KickMembers, role("2", 1, P.Administrator));
    const until = "2030-01-01T00:00:00.000000+00:00";
    const at = (who, nowMs, where) =>
      permissionsOf(guild, { ...who, communication_disabled_until: until }, where, undefined, {
        nowMs,
      });
    const endMs = Date.parse(until);
    expect(at(ada, endMs - 1)).toBe(read);
    expect(at(ada, endMs - 1, channel(0, allow("7", P.SendMessages)))).toBe(read);
    expect(at(ada, endMs - 1, channel(0, deny("7", P.ViewChannel)))).toBe(0n);
    expect(at(ada, endMs)).toBe(read | P.KickMembers);
    expect([at(member("9"), 0), at(member("7", "2"), 0)]).toEqual([ALL, ALL]);
  });
});

test.each([
  ["guild must have owner_id and roles", [{ id: "1" }, ada]],
  ["guild lacks its @everyone role", [{ ...guildOf(0n), roles: [] }, ada]],
  ["guild has permissions that are not", [guildOf(""), ada]],
  ["member must have user and roles", [guildOf(0n), { roles: [] }]],
  ["member must have user and roles", [guildOf(0n), undefined]],
  ["member names the role 4", [guildOf(0n), member("7", "4")]],
  ["not a time", [guildOf(0n), { ...ada, communication_disabled_until: "soon" }]],
  ["channel must be a channel", [guildOf(0n), ada, "50"]],
  ["channel must be a channel", [guildOf(0n), ada, null]],
  ["channel is a DM", [guildOf(0n), ada, { id: "50", type: 1 }]],
  ["channel is in another guild", [guildOf(0n), ada, { ...channel(0), guild_id: "2" }]],
  ["channel lacks permission_overwrites", [guildOf(0n), ada, { id: "50", type: 0 }]],
  ["parent is needed", [guildOf(0n), ada, thread]],
  ["parent is not the channel", [guildOf(0n), ada, thread, { ...channel(0), id: "60" }]],
])("input that cannot give a right answer is refused: %s", (message, args) => {
  expect(() => permissionsOf(...args)).toThrow(
    expect.objectContaining({ name: "ArgumentError", message: expect.stringContaining(message) }),
  );
});

describe("outranks", () => {
  const [older, newer, admin] = [role("20", 2), role("100", 2), role("5", 1, P.Administrator)];
  const guild = guildOf(0n, newer, older, admin, role("6", 0));

  test.each([
    ["the older of two tied roles is higher", member("7", "20"), member("8", "100"), true],
    ["the newer of two tied roles is lower", member("7", "100"), older, false],
    ["nobody is above their own highest role", member("7", "5", "20"), older, false],
    ["Administrator gives no rank", member("7", "5"), newer, false],
    ["any role is above @everyone", member("7", "6"), member("8"), true],
    ["the owner is above every role", member("9"), older, true],
    ["nobody is above the owner", member("7", "20"), member("9"), false],
    ["the owner is not above the owner", member("9"), member("9"), false],
    ["a role can be compared with a role", older, admin, true],
  ])("%s", (_, actor, target, expected) => {
    expect(outranks(guild, actor, target)).toBe(expected);
  });

  test("an unknown role, or an id in place of an object, is refused", () => {
    expect(() => outranks(guild, ada, role("4", 1))).toThrow("target names the role 4");
    expect(() => outranks(guild, "7", ada)).toThrow("actor must have user and roles");
  });
});
