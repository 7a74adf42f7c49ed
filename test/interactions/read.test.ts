import {
  commandName,
  focusedOption,
  invokingUser,
  readModal,
  readOptions,
} from "routecord/interactions";
import { describe, expect, test } from "vitest";

const ada = { id: "1", username: "ada" };
const stranger = { id: "2", username: "stranger" };
const mods = { id: "3", name: "Mods" };
const general = { id: "4", name: "general" };
const log = { id: "5", filename: "log.txt" };
const resolved = {
  users: { 1: ada, 2: stranger },
  members: { 1: { nick: "Countess" } },
  roles: { 3: mods },
  channels: { 4: general },
  attachments: { 5: log },
};
const adaInGuild = { ...ada, member: { nick: "Countess" } };

const option = (type, value, name = "it") => ({ type, name, value });
const command = (options?) => ({ type: 2, data: { type: 1, name: "mod", options, resolved } });
const autocomplete = (options) => ({ type: 4, data: { type: 1, name: "mod", options } });
const subcommand = (options?) => [{ type: 1, name: "add", options }];
const group = (options?) => [{ type: 2, name: "notes", options: subcommand(options) }];

describe("a command", () => {
  test.each([
    ["string", 3, "", ""],
    ["integer", 4, 0, 0],
    ["boolean", 5, false, false],
    ["user", 6, "1", adaInGuild],
    ["user", 6, "2", stranger],
    ["channel", 7, "4", general],
    ["role", 8, "3", mods],
    ["mentionable", 9, "1", adaInGuild],
    ["mentionable", 9, "3", mods],
    ["number", 10, -1.5, -1.5],
    ["attachment", 11, "5", log],
  ])("gives its %s option at any depth (%#)", (kind, type, value, expected) => {
    const options = [option(3, "other", "other"), option(type, value)];
    for (const nested of [options, subcommand(options), group(options)]) {
      expect(readOptions(command(nested), { it: kind })).toStrictEqual({ it: expected });
      expect(readOptions(command(nested), { it: `${kind}?` })).toStrictEqual({ it: expected });
    }
  });

  test("is named with its group and subcommand", () => {
    const menu = { type: 2, data: { type: 2, name: "High five" } };
    const all = [
      command(),
      command([option(3, "")]),
      command(subcommand()),
      command(group()),
      menu,
    ];
    expect(all.map(commandName)).toEqual(["mod", "mod", "mod add", "mod notes add", "High five"]);
  });

  test("may lack an option only if it is read with a ?", () => {
    expect(readOptions(command(group()), { why: "string?" })).toEqual({ why: undefined });
    expect(() => readOptions(command(group()), { why: "string" })).toThrow(
      'why is not among the options of /mod notes add: read it as "string?" if it is optional',
    );
  });

  test("refuses to give an option as another kind, or as no kind", () => {
    const given = command([option(8, "3")]);
    expect(() => readOptions(given, { it: "user?" })).toThrow(
      'it is read as "user", but is "role" in the options of /mod',
    );
    expect(() => readOptions(given, { other: "text?" })).toThrow("must be read as one of string, ");
  });

  test("may call an option what every object calls a property", () => {
    const given = command([option(3, "x", "__proto__")]);
    const values = readOptions(given, { ["__proto__"]: "string", constructor: "string?" });
    expect(Object.entries(values)).toEqual([
      ["__proto__", "x"],
      ["constructor", undefined],
    ]);
  });
});

describe("an autocomplete", () => {
  test("gives the focused option's text, through subcommands", () => {
    const typing = autocomplete(
      group([option(3, "a", "done"), { ...option(4, "-"), focused: true }]),
    );
    expect(focusedOption(typing)).toEqual({ name: "it", value: "-" });
    expect(commandName(typing)).toBe("mod notes add");
  });

  test("may lack a required option, and the object of an id", () => {
    const values = readOptions(autocomplete([option(6, "1")]), { it: "user", why: "string" });
    expect(values).toEqual({ it: { id: "1" }, why: undefined });
  });

  test.each([
    ["integer", 4, "12", 12],
    ["integer", 4, "1.5", undefined],
    ["integer", 4, "", undefined],
    ["number", 10, "1.5", 1.5],
    ["number", 10, "-", undefined],
    ["number", 10, " ", undefined],
  ])("gives the %s (type %d) typed as %j as %s", (kind, type, text, it) => {
    expect(readOptions(autocomplete([option(type, text)]), { it: kind })).toEqual({ it });
  });
});

describe("a modal", () => {
  const modal = (...components) => ({ type: 5, data: { custom_id: "m", components, resolved } });
  const label = (type, fields) => ({ type: 18, component: { type, custom_id: "it", ...fields } });

  test.each([
    ["stringSelect", 3, { values: ["1", "b"] }, ["1", "b"]],
    ["textInput", 4, { value: "" }, ""],
    ["userSelect", 5, { values: ["2", "1"] }, [stranger, adaInGuild]],
    ["roleSelect", 6, { values: ["3"] }, [mods]],
    ["mentionableSelect", 7, { values: ["3", "1"] }, [mods, adaInGuild]],
    ["channelSelect", 8, { values: ["4"] }, [general]],
    ["fileUpload", 19, { values: ["5"] }, [log]],
    ["fileUpload", 19, { values: [] }, []],
    ["radioGroup", 21, { value: "a" }, "a"],
    ["radioGroup", 21, { value: null }, null],
    ["checkboxGroup", 22, { values: ["a"] }, ["a"]],
    ["checkbox", 23, { value: false }, false],
  ])("gives the value of a %s in a label (%#)", (kind, type, fields, it) => {
    const submitted = modal({ type: 10, id: 1 }, label(type, fields));
    expect(readModal(submitted, { it: kind })).toStrictEqual({ it });
  });

  test("gives a text input in an action row", () => {
    const row = { type: 1, components: [{ type: 4, custom_id: "it", value: "text" }] };
    expect(readModal(modal(row), { it: "textInput" })).toEqual({ it: "text" });
  });

  test("refuses an input of another kind, or an absent one that has no ?", () => {
    const submitted = modal(label(23, { value: true }));
    expect(() => readModal(submitted, { it: "textInput" })).toThrow('but is "checkbox"');
    expect(() => readModal(submitted, { why: "textInput" })).toThrow("why is not among");
    expect(readModal(submitted, { why: "textInput?" })).toEqual({ why: undefined });
  });
});

test("the invoking user is found in a guild and in a DM", () => {
  expect([{ member: { user: ada } }, { user: ada }].map(invokingUser)).toEqual([ada, ada]);
});

test("an interaction of the wrong type is an ArgumentError", () => {
  expect(() => readOptions({ type: 1 }, {})).toThrow("interaction must be a command");
  expect(() => readModal(command(), {})).toThrow("interaction must be a modal's submission");
  expect(() => focusedOption(command())).toThrow("interaction has no focused option");
});
