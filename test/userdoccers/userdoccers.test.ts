import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { readUserdoccers } from "../../codegen/refresh/userdoccers/index.ts";

function read(pages, settings = {}) {
  const root = mkdtempSync(join(tmpdir(), "userdoccers-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const files = { ...pages, "settings.json": JSON.stringify({ version: 1, ...settings }) };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return readUserdoccers(root, join(root, "settings.json"));
}

const header = (attributes, name = "Feed Pet") =>
  `<RouteHeader ${attributes}>\n  ${name}\n</RouteHeader>\n\n`;
const table = (heading, titles, ...rows) =>
  `###### ${heading}\n\n${[titles, titles.replaceAll(/\w+/g, "---"), ...rows].map((row) => `| ${row}    |\n`).join("")}\n`;
const fields = (heading, ...rows) => table(heading, "Field | Type | Description", ...rows);
const values = (heading, ...rows) => table(heading, "Value | Name", ...rows);

const FEED = header('method="POST" url="/pets" supportsBot');
const PET_PAGE =
  "### Pet Object\n\n" +
  fields("Pet Structure", "id | snowflake |", "mother | ?[pet](#pet-object) object |") +
  values("Pet Kind", "1 | CAT ^1^", "~~2~~ | ~~DODO~~", "3 | DOG") +
  values("Pet Flags", "1 \\<\\< 0 | IS_FED", "`(1 << 4)` | HAS_CHIP_V2", "1 \\<\\< 40 | IS_OLD");
const ref = (name) => ({ kind: "ref", name });

async function describeFeed(text, settings = {}, specTypes = {}) {
  const pages = await read({ "a.mdx": FEED + text, "zoo/pet.mdx": PET_PAGE }, settings);
  const described = pages.describe(
    { method: "POST", path: "/pets" },
    { typeName: "Feed", specTypes },
  );
  return { ...described, problems: pages.problems() };
}

describe("routes", () => {
  const page =
    'import Thing from "../thing";\n\n# Pets {#odd}\n\n' +
    header('method="GET" url="/people"') +
    header('method="GET" url="/staff" supportsBot={false}') +
    "````md\n```\n" +
    header('method="GET" url="/sample" supportsBot') +
    "```\n````\n\n" +
    header(
      '\n  method="PUT"\n  url="/pets/{pet.id}/{toy.colour}/"\n  supportsOAuth2="pets"\n  unauthenticated\n  deprecated\n  supportsBot\n',
    );

  test.each([
    ["as written", page],
    ["with a BOM and CRLF", `\uFEFF${page.replaceAll("\n", "\r\n")}`],
  ])("only real headers that support bots count, %s", async (_, text) => {
    const { routes } = await read({ "zoo/pet.mdx": text, "_draft.mdx": FEED });
    expect(routes).toEqual([
      {
        method: "PUT",
        path: "/pets/{pet_id}/{colour}",
        name: "Feed Pet",
        auth: ["bot", "oauth2", "none"],
        deprecated: true,
        place: "zoo/pet.mdx:22",
      },
    ]);
  });

  test.each([
    [{}, /holds no Userdoccers pages/],
    [{ "a.mdx": header('url="/pets" supportsBot') }, /a\.mdx:1: .* needs a method/],
    [{ "a.mdx": header("url=/pets supportsBot") }, /a\.mdx:1 is not valid MDX/],
  ])("bad pages are refused by name: %#", async (pages, message) => {
    await expect(read(pages)).rejects.toThrow(message);
  });
});

describe("fields", () => {
  test.each([
    ["x? ^1^ **(deprecated)** | ?snowflake |", { kind: "id", nullable: true, optional: true }],
    ["x | ISO8601 timestamp |", { kind: "string", format: "date-time" }],
    ["x | [picture](/reference#cdn-data) |", { kind: "string", format: "data-uri" }],
    ["x | integer | Bowls (1-9, default 2)", { kind: "integer", min: 1, max: 9 }],
    [
      "x | array[string] | Words (max 30 characters, max 5)",
      { kind: "array", max: 5, items: { kind: "string", max: 30 } },
    ],
    [
      "x | map[string, array[float \\| boolean]] |",
      {
        kind: "map",
        values: {
          kind: "array",
          items: { kind: "union", members: [{ kind: "number" }, { kind: "boolean" }] },
        },
      },
    ],
    ["x | array[[pet](/zoo/pet#pet-object) object] |", { kind: "array", items: ref("Pet") }],
    ["x | ?integer | Its [kind](/zoo/pet#pet-kind)", { ...ref("PetKind"), nullable: true }],
    ["x | string | Named after its [kind](/zoo/pet#pet-kind)", { kind: "string" }],
    ["x | integer | How many [pets](/zoo/pet#pet-structure)", { kind: "integer" }],
    ["x | integer | Unexported [flags](/zoo/pet#pet-flags)", { kind: "integer" }],
    ["x | [ghost](#nowhere) object |", { kind: "unknown" }],
    ["x | constructor |", { kind: "unknown" }],
  ])("%s", async (row, shape) => {
    const { types } = await describeFeed(fields("JSON Params", row));
    expect(types.FeedRequest.fields).toEqual({ x: shape });
  });

  test("a footnote can make a field optional, a repeat widens it, and a struck row is gone", async () => {
    const rows = ["a ^1^ | string |", "b ^2^ | string |", "b | integer |", "~~c~~ | string |"];
    const notes = "^1^ Only included on Sundays.\n\n^2^ Spelt oddly.\n";
    const { types } = await describeFeed(fields("Response Body", ...rows) + notes);
    expect(types.FeedResponse.fields).toEqual({
      a: { kind: "string", optional: true },
      b: { kind: "union", members: [{ kind: "string" }, { kind: "integer" }] },
    });
  });

  test("an enum is closed in a query and open in an answer", async () => {
    const row = "kind | integer | The [kind](/zoo/pet#pet-kind)";
    const { types } = await describeFeed(
      fields("Query String Params", row) + fields("Response Body", row),
    );
    expect(types.FeedQuery.fields.kind).toEqual(ref("PetKind"));
    expect(types.FeedResponse.fields.kind).toEqual({ ...ref("PetKind"), open: true });
    expect(types.PetKind.members).toEqual([
      { name: "CAT", value: 1 },
      { name: "DOG", value: 3 },
    ]);
  });
});

describe("describe", () => {
  test.each([
    ["Feeds it. Returns a 204 empty response. Fires [x](/zoo/pet#pet-object).", undefined],
    ["Returns the updated [pet](/zoo/pet#pet-object) object.", ref("Pet")],
    ["Returns a list of [pets](/zoo/pet#pet-object).", { kind: "array", items: ref("Pet") }],
    ["Returns a list of snowflakes.", { kind: "array", items: { kind: "id" } }],
    ["Returns a partial [pet](/zoo/pet#pet-object) object.", ref("PartialPet")],
    ["Returns the weight of a [pet](/zoo/pet#pet-object).", { kind: "unknown" }],
    ["Feeds it.", { kind: "unknown" }],
  ])("%s", async (prose, result) => {
    expect((await describeFeed(prose)).result).toEqual(result);
  });

  test("a structure may hold itself, and its partial form requires nothing", async () => {
    const { types } = await describeFeed("Returns a partial [pet](/zoo/pet#pet-object).");
    expect(types.Pet.fields.mother).toEqual({ ...ref("Pet"), nullable: true });
    expect(types.Pet.fields.id).toEqual({ kind: "id" });
    expect(types.PartialPet.fields.id).toEqual({ kind: "id", optional: true });
  });

  test("the next route's tables are not this one's", async () => {
    const next = header('method="GET" url="/toys"') + fields("JSON Params", "x | string |");
    expect((await describeFeed(next)).body).toBeUndefined();
  });

  test("a body is optional when all its fields are, and a file makes it an upload", async () => {
    const optional = await describeFeed(fields("JSON Params", "x? | string |"));
    expect(optional).toMatchObject({ body: ref("FeedRequest"), bodyOptional: true });
    const upload = await describeFeed(fields("Form Params", "photo | file contents |"));
    expect(upload.bodyOptional).toBeUndefined();
    expect(upload.wire).toEqual({ upload: { part: "photo", plain: true } });
  });

  test("a spec type is reused only when the settings say so, and never overwritten", async () => {
    const prose = "Returns a [pet](/zoo/pet#pet-object).";
    const spec = { Pet: { kind: "string" } };
    const reused = await describeFeed(prose, { reuse: { Pet: "Pet" } }, spec);
    expect(reused).toEqual({ result: ref("Pet"), types: {}, problems: [] });
    expect((await describeFeed(prose, {}, spec)).result).toEqual(ref("UnofficialPet"));
  });

  test("the settings rename structures and replace rows", async () => {
    const { types, problems } = await describeFeed(
      fields("JSON Params", "pet | [pet](/zoo/pet#pet-object) |", "food | integer |"),
      {
        rename: { Pet: "Animal" },
        structures: { Pet: { reason: "r", fields: { "mother?": "boolean" }, or: "string" } },
        routes: { "POST /pets": { reason: "r", body: { food: "string" } } },
      },
    );
    expect(problems).toEqual([]);
    expect(types.FeedRequest.fields).toEqual({ pet: ref("Animal"), food: { kind: "string" } });
    expect(types.Animal.members).toMatchObject([
      { kind: "string" },
      { fields: { mother: { kind: "boolean", optional: true } } },
    ]);
  });

  test.each([
    [{ reuse: { Pet: "Gone" } }, "reuse.Pet", "no type Gone"],
    [{ reuse: { Toy: "string" } }, "reuse.Toy", "reaches it"],
    [{ routes: { "GET /toys": { reason: "r" } } }, "routes.GET /toys", "reaches it"],
    [
      { structures: { Pet: { reason: "r", fields: { id: "snowflake" } } } },
      "structures.Pet",
      "says the same of id",
    ],
  ])("a stale entry is reported: %j", async (settings, path, cause) => {
    const { problems } = await describeFeed("Returns a [pet](/zoo/pet#pet-object).", settings);
    expect(problems).toEqual([
      { place: `userdoccers.json ${path}`, message: expect.stringContaining(cause) },
    ]);
  });
});

describe("constants", () => {
  const withConstants = (constants) => read({ "zoo/pet.mdx": PET_PAGE }, { constants });
  const table = "/zoo/pet#pet-flags";

  test("bits that number operators cannot reach are kept for bigflags only", async () => {
    const pages = await withConstants({
      A: { kind: "flags", table },
      B: { kind: "bigflags", table },
    });
    expect(pages.constants()).toEqual({
      A: { kind: "flags", values: { IsFed: 0, HasChipV2: 4 } },
      B: { kind: "bigflags", values: { IsFed: 0, HasChipV2: 4, IsOld: 40 } },
    });
  });

  test("discord-api-types names a bit first, and the table names the rest", async () => {
    const pages = await withConstants({
      Role: { kind: "flags", package: "RoleFlags", table },
      Permission: { kind: "bigflags", package: "PermissionFlagsBits" },
      Code: { kind: "codes", package: "RESTJSONErrorCodes" },
    });
    const { Role, Permission, Code } = pages.constants();
    expect(Role.values).toEqual({ InPrompt: 0, HasChipV2: 4 });
    expect(Permission.values.BypassSlowmode).toBe(52);
    expect(Code.values).toMatchObject({ GeneralError: 0, UnknownChannel: 10_003 });
  });

  test("an added value is kept, and reported once a source has it", async () => {
    const add = { Novelty: 999_999, NoChannel: 10_003 };
    const pages = await withConstants({
      Code: { kind: "codes", package: "RESTJSONErrorCodes", add },
    });
    expect(pages.constants().Code.values.Novelty).toBe(999_999);
    expect(pages.problems().map(({ message }) => message)).toEqual([
      expect.stringContaining("now has NoChannel"),
    ]);
  });

  test("listed fields become flags, and what has gone is reported", async () => {
    const pages = await withConstants({
      A: { kind: "flags", table, fields: ["Pet.flags", "PUT /pets/{} flags", "Pet.name"] },
      B: { kind: "flags", package: "Gone", table: "/zoo/pet#gone" },
    });
    const object = (fields) => ({ kind: "object", fields });
    const types = {
      Pet: object({ flags: { kind: "integer", nullable: true, optional: true }, name: ref("Pet") }),
      Body: object({ flags: { kind: "integer", max: 9 } }),
    };
    pages.constants();
    pages.markFlags({ types, operations: { "PUT /pets/{}": { body: ref("Body") } } });
    expect(types.Pet.fields.flags).toEqual({
      kind: "flags",
      of: "A",
      nullable: true,
      optional: true,
    });
    expect(types.Body.fields.flags).toEqual({ kind: "flags", of: "A" });
    expect(pages.problems().map(({ message }) => message)).toEqual([
      expect.stringContaining("discord-api-types has no Gone"),
      expect.stringContaining("no table of bits at /zoo/pet#gone"),
      expect.stringContaining("no integer field Pet.name"),
    ]);
  });
});
