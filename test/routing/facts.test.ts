import { expect, test } from "vitest";
import { endpoints } from "../../generated/endpoints.ts";
import { compile } from "../../src/routing/compile.ts";
import { majorOf, majorPositions } from "../../src/routing/major.ts";
import { matchOrInfer } from "../../src/routing/match.ts";
import { endpointOf } from "./endpoints.ts";

const ID = "862474250334586890";
const inferred = (method, path) => compile(matchOrInfer([], method, path).endpoint);

test.each([
  ["channels.update", { kinds: ["snowflake"], idempotent: true, isInteraction: false }],
  ["channels.delete", { idempotent: true, owesResult: true }],
  ["messages.delete", { idempotent: true, owesResult: false }],
  ["reactions.add", { kinds: ["snowflake", "snowflake", "emoji"] }],
  ["polls.listVoters", { kinds: ["snowflake", "snowflake", "text"] }],
  ["attachments.deleteUpload", { kinds: ["filename"] }],
  ["attachments.refreshUrls", { idempotent: true }],
  ["webhooks.execute", { tokenAt: 1, majors: [0, 1], isInteraction: false, owesResult: false }],
  ["interactions.createFollowup", { isCallback: false, isInteraction: true, owesResult: true }],
  ["interactions.respond", { isCallback: true, isInteraction: true, majors: [0], tokenAt: 1 }],
  ["bans.create", { optionNamesInBody: [] }],
  ["webhooks.executeGithub", { optionNamesInBody: "any" }],
  ["webhooks.executeSlack", { optionNamesInBody: "any" }],
])("the generator states the facts of %s", (name, facts) => {
  expect(compile(endpointOf(name))).toMatchObject(facts);
});

test("a path that the index lacks gets the facts that the generator would state", () => {
  const samples = { snowflake: ID, token: "secret", emoji: "👍" };
  for (const name of ["reactions.add", "webhooks.execute", "interactions.respond"]) {
    const { route, kinds, literals, majors, isCallback, idempotent, wire } = compile(
      endpointOf(name),
    );
    const guess = inferred(
      route.method,
      String.raw({ raw: literals }, ...kinds.map((kind) => samples[kind])),
    );
    // Only the index can say that a POST is safe to repeat.
    expect(guess).toMatchObject({ majors, isCallback, idempotent: idempotent && !wire.idempotent });
    expect(guess.kinds.at(-1)).toBe(kinds.at(-1));
  }
});

test("with no schema, a long segment may be a secret, a result owed and a reason a field", () => {
  expect(inferred("DELETE", `/newer/${"x".repeat(41)}`)).toMatchObject({
    kinds: ["secret"],
    tokenAt: -1,
    owesResult: true,
    optionNamesInBody: "any",
  });
});

test("every endpoint has a kind for each parameter, and its majors among them", () => {
  for (const { names, kinds, majors } of endpoints.map(compile)) {
    expect(kinds).toHaveLength(names.length);
    expect(majors).not.toContain(-1);
  }
});

test("a major is made of the parameters that it names, wherever they stand", () => {
  const positions = majorPositions({ path: "/a/{x}/b/{y}/{z}", major: "y+z" });
  expect(majorOf(positions, ["1", "2", "3"])).toBe("2/3");
});
