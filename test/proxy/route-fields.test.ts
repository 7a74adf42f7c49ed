import { expect, test } from "vitest";
import { locate } from "../../src/locate.ts";
import { mayAffectRoute } from "../../src/proxy/route-fields.ts";

const REPLY = '{"content":"hi","message_reference":{"message_id":"2"}}';

test.each([
  ["POST", "/channels/1/messages", '{"content":"a message of some length"}', false],
  ["POST", "/channels/1/messages", REPLY, true],
  ["POST", "/channels/1/messages", REPLY.replace("m", "\\u006d"), true],
  ["PATCH", "/channels/1", '{"name":"general"}', true],
  ["PATCH", "/guilds/1/channels", '[{"id":"2"}]', true],
])("%s %s with %s is parsed: %s, however it is cut", (method, path, text, isParsed) => {
  const { compiled } = locate(method, path);
  for (let size = 1; size <= text.length; size++) {
    const chunks = text.match(new RegExp(`.{1,${size}}`, "g")).map((part) => Buffer.from(part));
    expect(mayAffectRoute(compiled, chunks)).toBe(isParsed);
  }
});
