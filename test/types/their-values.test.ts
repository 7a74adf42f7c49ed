import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import schemas from "../../routes/schemas.json" with { type: "json" };
import { signaturesOf } from "../../src/route-index/shapes.ts";
import { endpointOf } from "../routing/endpoints.ts";
import counterparts from "../conformance/counterparts.json" with { type: "json" };
import { openModule } from "../conformance/variants.ts";
import { compile, ROOT } from "./compile.ts";

const signatures = Object.values(schemas.operations).flatMap(signaturesOf);

/** Compiles the calls, and resolves to each one's error: none is `""`. */
async function errorsOf(calls) {
  // Inside the project, where the imports resolve.
  const directory = mkdtempSync(join(ROOT, "node_modules/.routecord-types-"));
  const head = [
    'import * as djs from "discord.js";',
    'import type * as api from "discord-api-types/v10";',
    'import { createClient } from "routecord";',
    "const discord = createClient();",
    "declare const id: never;",
    "declare function their<Body>(): Body;",
  ].join(" ");
  try {
    writeFileSync(
      join(directory, "main.mts"),
      [head, ...calls.map((call) => `discord.${call};`)].join("\n"),
    );
    const config = {
      extends: join(ROOT, "tsconfig.json"),
      compilerOptions: { rootDir: "/" },
      files: ["main.mts"],
      include: [join(ROOT, "src/**/*.d.ts")],
    };
    writeFileSync(join(directory, "tsconfig.json"), JSON.stringify(config));
    const errors = (await compile(directory)).split(/^(?=\S)/m).filter(Boolean);
    const lineOf = (error) => Number(/main\.mts\((\d+),/.exec(error)?.[1]);
    expect(errors.filter((error) => !(lineOf(error) > 1))).toEqual([]);
    return calls.map((_, at) => errors.filter((error) => lineOf(error) === at + 2).join(""));
  } finally {
    rmSync(directory, { recursive: true });
  }
}

function callOf(name, body) {
  const { params } = signatures.find((signature) => signature.name === name);
  return `${name}(${"id, ".repeat(params.length)}${body})`;
}

/** Their bodies for the routes that counterparts.json cannot pair by one stem. */
const OTHER_BODIES = [
  ["applicationProfiles.update", "RESTPatchAPIApplicationIdentityProfileJSONBody"],
  ["channels.addRecipient", "RESTPutAPIChannelRecipientJSONBody"],
  ["forumTags.create", "RESTPostAPIGuildChannelForumTagJSONBody"],
  ["forumTags.update", "RESTPatchAPIChannelForumTagJSONBody"],
  ["interactions.createFollowup", "RESTPostAPIInteractionFollowupJSONBody"],
  ["interactions.respond", "APIInteractionResponse"],
  ["interactions.updateFollowup", "RESTPatchAPIInteractionFollowupJSONBody"],
  ["interactions.updateOriginal", "RESTPatchAPIInteractionOriginalResponseJSONBody"],
  ["invites.addTargetUsers", "RESTPostAPIInviteTargetUsersBulkAddJSONBody"],
  ["invites.removeTargetUsers", "RESTPostAPIInviteTargetUsersBulkDeleteJSONBody"],
  ["lobbies.createMessage", "RESTPostAPILobbyMessageJSONBody"],
  ["lobbies.linkChannel", "RESTPatchAPILobbyChannelLinkingJSONBody"],
  ["lobbies.setMessageModeration", "RESTPutAPILobbyMessageModerationMetadataJSONBody"],
  ["lobbies.updateMembers", "RESTPostAPILobbyMembersBulkUpdateJSONBody"],
  ["members.updateCurrentNick", "RESTPatchAPICurrentGuildMemberNicknameJSONBody"],
  ["oauth2.exchangeCode", "RESTPostOAuth2AccessTokenURLEncodedData"],
  ["oauth2.refreshToken", "RESTPostOAuth2RefreshTokenURLEncodedData"],
  ["soundboard.send", "RESTPostAPISoundboardSendSoundJSONBody"],
  ["threads.create", "RESTPostAPIChannelThreadsJSONBody"],
  ["threads.create", "RESTPostAPIGuildForumThreadsJSONBody"],
  ["users.createDm", "RESTPostAPICurrentUserCreateDMChannelJSONBody"],
  ["users.createDm", "RESTPostAPICurrentUserCreateGroupDMChannelJSONBody"],
];

test("discord-api-types' bodies compile on the routes that they describe", async () => {
  const lookUp = openModule(join(ROOT, "node_modules/discord-api-types/v10.d.ts"));
  const paired = Object.entries(counterparts)
    .map(([key, stem]) => [schemas.operations[key].name, `${stem}JSONBody`])
    .filter(([, type]) => lookUp(type));
  expect(paired.length).toBeGreaterThan(60);
  const calls = [...paired, ...OTHER_BODIES].map(([name, type]) =>
    callOf(name, `their<api.${type}>()`),
  );
  expect((await errorsOf(calls)).filter(Boolean)).toEqual([]);
}, 120_000);

test("a reason in any body that has no such field is told where it goes", async () => {
  const isList = ({ body }) => (schemas.types[body.name] ?? body).kind === "array";
  const names = signatures
    .filter((signature) => signature.body && !isList(signature))
    .map(({ name }) => name)
    .filter((name) => !endpointOf(name).optionNamesInBody);
  expect(names.length).toBeGreaterThan(100);
  const errors = await errorsOf(names.map((name) => callOf(name, '{ reason: "why" }')));
  const untold = names.filter((_, at) => !errors[at].includes("reason goes in the options"));
  expect(untold).toEqual([]);
}, 120_000);

test("an error says what to pass instead", async () => {
  const advice = {
    '{ files: [new djs.AttachmentBuilder("a.png")] }': "{ name, data }",
    "{ files: [their<djs.Attachment>()] }": "{ name, data }",
    '{ files: [{ attachment: "a.png", name: "a.png" }] }': "{ name, data }",
    '{ files: ["a.png"] }': "{ name, data }",
    "{ allowedMentions: {} }": "Did you mean to write 'allowed_mentions'?",
    '{ embeds: [{ titel: "a" }] }': "Did you mean to write 'title'?",
    "{ signal: AbortSignal.abort() }": "signal goes in the options",
    "{ embeds: [new djs.ModalBuilder()] }": "this builder is of another kind",
  };
  const errors = await errorsOf(Object.keys(advice).map((body) => callOf("messages.create", body)));
  expect(errors).toEqual(Object.values(advice).map((text) => expect.stringContaining(text)));
}, 120_000);
