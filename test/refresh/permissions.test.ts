import { mkdirSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject, PAGE } from "./project.ts";

async function refreshWith(entries, { page = PAGE, docs = "" } = {}) {
  const project = await createProject();
  const write = (name, value) => writeFileSync(project.path(name), JSON.stringify(value));
  const Permission = { kind: "bigflags", package: "PermissionFlagsBits" };
  write("userdoccers.json", { version: 1, constants: { Permission } });
  write("permissions.json", { version: 1, entries });
  writeFileSync(project.path("pages/resources/gadget.mdx"), page);
  if (docs) {
    mkdirSync(project.path("developers"));
    writeFileSync(project.path("developers/room.mdx"), docs);
  }
  return { project, ...(await project.run(docs ? { docs: project.path("developers") } : {})) };
}

const DOCS = `## Edit Room
<Route method="PATCH">/channels/[\\{channel.id\\}](/a#b)</Route>

Requires \`MANAGE_CHANNELS\`.

###### JSON Params

| name | Needs \`SEND_TTS_MESSAGES\`, unless you have \`BYPASS_SLOWMODE\` |

## Something Else

This is about \`BAN_MEMBERS\`.
`;

const manage = { functions: ["channels.update"], rules: [{ needs: ["ManageChannels"] }] };

test("a permission that Discord's docs name for a route, and the file lacks, is reported", async () => {
  const { ok, verdict } = await refreshWith([{ ...manage, mentions: ["BypassSlowmode"] }], {
    docs: DOCS,
  });
  expect(ok).toBe(false);
  expect(verdict).toMatch(
    /^Problems \(1\):\n- permissions.json "channels.update": Discord's docs name SendTTSMessages/,
  );
});

test("so is one that Userdoccers names, in the route's text or in its tables", async () => {
  const page = PAGE.replace("Makes a gadget.", "Requires `MANAGE_GUILD`.").replace(
    "Where it goes",
    "Needs `CONNECT`",
  );
  const { verdict } = await refreshWith([], { page });
  expect(verdict.match(/(?<="gadgets.create": .* name )\w+/g)).toEqual(["ManageGuild", "Connect"]);
});

test("a function gets the rules of every entry that names it", async () => {
  const rename = { needs: ["SendTTSMessages"], or: [["BypassSlowmode"]], sets: ["name"] };
  const entries = [manage, { functions: ["channels.update"], rules: [rename] }];
  const { ok, project } = await refreshWith(entries, { docs: DOCS });
  expect(ok).toBe(true);
  const { operations } = project.schemas();
  expect(operations["PATCH /channels/{}"].permissions).toEqual({
    rules: [...manage.rules, rename],
  });
  expect(operations["GET /channels/{}"].permissions).toBeUndefined();
});

test.each([
  [{ functions: ["channels.edit"] }, "no function has that name"],
  [{ ...manage, rules: [{ needs: ["ManageRooms"] }] }, '"ManageRooms" is not a key of Permission'],
  [{ ...manage, rules: [{ needs: ["Speak"], with: ["nick"] }] }, 'its body has no field "nick"'],
])("an entry that fits nothing is stale: %j", async (entry, cause) => {
  expect((await refreshWith([entry])).verdict).toContain(`stale: ${cause}`);
});

test.each([[{ when: ["thread"] }], [{ needs: ["Speak"], when: ["tuesday"] }]])(
  "a rule that means nothing is refused with its place: %j",
  async (rule) => {
    await expect(refreshWith([{ ...manage, rules: [rule] }])).rejects.toThrow(
      "permissions.json: entries > 0 > rules > 0",
    );
  },
);
