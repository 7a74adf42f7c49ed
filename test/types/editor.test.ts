import { join } from "node:path";
import { Project, ts } from "ts-morph";
import { expect, test } from "vitest";
import { ROOT } from "./compile.ts";

const PROGRAM = `import { createClient } from "routecord";
const discord = createClient();
await discord.messages.create("1", { content: "hi" });
discord.messages.list.all("1");
await discord.pins.listLegacy("1");
await discord.members.query("1");`;

const project = new Project({
  tsConfigFilePath: join(ROOT, "tsconfig.json"),
  skipAddingFilesFromTsConfig: true,
});
const file = project.createSourceFile(join(ROOT, "test/types/unsaved.ts"), PROGRAM).getFilePath();
const editor = project.getLanguageService().compilerObject;

function hover(text) {
  const info = editor.getQuickInfoAtPosition(file, PROGRAM.indexOf(text));
  return {
    signature: ts.displayPartsToString(info.displayParts),
    doc: ts.displayPartsToString(info.documentation),
    tags: info.tags?.map((tag) => tag.name),
  };
}

test("a hover shows named types and the route", () => {
  const { signature, doc } = hover('create("1"');
  expect(signature).toMatch(
    /\(channelId: ChannelId, body\??: MessageCreateRequest, options\?: CallOptions\) => Promise<MessageResponse>$/,
  );
  expect(doc).toContain("`POST /channels/{channel_id}/messages`, counted per `channel_id`");
  expect(hover("messages").signature).toBe("(property) Client.messages: MessagesResource");
  expect(hover("all(").doc).toContain("`limit` caps the total");
});

test("a hover warns of deprecated and unofficial routes", () => {
  expect(hover("listLegacy").tags).toEqual(["deprecated"]);
  expect(hover("query").doc).toContain("Unofficial");
});

test("go-to-definition lands on the function's code", () => {
  const [target] = editor.getDefinitionAtPosition(file, PROGRAM.indexOf('create("1"'));
  expect(target.fileName).toMatch(/generated\/resources\.ts$/);
  const source = editor.getProgram().getSourceFile(target.fileName).text;
  const { start, length } = target.contextSpan ?? target.textSpan;
  expect(source.slice(start, start + length)).toContain("call([channelId], body, options)");
});
