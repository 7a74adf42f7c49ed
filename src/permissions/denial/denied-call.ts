// Reads the call that was refused from our error, or from discord.js's.
import { jsonOrText } from "../../client/responses/discord-error.ts";
import { forbiddenBodies } from "../../errors/errors.ts";
import { decodeText, encodeText } from "../../helpers/url-text.ts";
import { barePath, paramsIn } from "../../routing/match.ts";
import type { PermissionsEntry } from "../../routing/permission-rules.ts";
import { splitTemplate } from "../../routing/template.ts";
import { entryFor } from "./judge.ts";
import { fieldsOf, listOf, type Attempt, type Fields } from "./scene.ts";

export interface DeniedCall extends Pick<Attempt, "params" | "bodies" | "hasFiles"> {
  readonly entry: PermissionsEntry;
}

type Sent = Pick<Attempt, "bodies" | "hasFiles">;

/** Undefined for another kind of error, and for a route that has no entry. */
export async function deniedCall(error: unknown): Promise<DeniedCall | undefined> {
  const { route, params, method, url, requestBody } = fieldsOf(error);
  if (typeof route === "string") {
    const path = route.replaceAll(/\{(.*?)\}/g, (_, name: string) =>
      encodeText(String(fieldsOf(params)[name])),
    );
    const [verb = "", filled = ""] = path.split(" ");
    return callOf(verb, filled, await sentByUs(error as object));
  }
  if (typeof method !== "string" || typeof url !== "string") return undefined;
  const { json, files } = fieldsOf(requestBody);
  // discord.js keeps the body as it was given, builders and all.
  const bodies = bodiesIn(JSON.stringify(json));
  return callOf(method, barePath(url), { bodies, hasFiles: listOf(files).length > 0 });
}

/** An error that was copied, as from a log or another process, has lost its body. */
async function sentByUs(error: object): Promise<Sent> {
  if (!forbiddenBodies.has(error)) return { bodies: undefined, hasFiles: false };
  const body = await forbiddenBodies.get(error);
  if (typeof body !== "object") return { bodies: bodiesIn(body), hasFiles: false };
  // An upload's first piece is all its text before the first file.
  const head = await new Blob(body.slice(0, 1) as Blob[]).text();
  const [, json] = /name="payload_json".*?\r\n\r\n([^\r]*)/s.exec(head) ?? [];
  return { bodies: bodiesIn(json), hasFiles: true };
}

/** Undefined for a body that is not JSON. */
function bodiesIn(text = "{}"): Fields[] | undefined {
  const body = jsonOrText(text);
  return typeof body === "string" ? undefined : [body].flat().map(fieldsOf);
}

function callOf(method: string, path: string, sent: Sent): DeniedCall | undefined {
  const entry = entryFor(method, path);
  if (!entry) return undefined;
  const values = paramsIn(entry.route.path, path.split("/")).map(decodeText);
  const { names } = splitTemplate(entry.route.path);
  const params = Object.fromEntries(names.map((name, at) => [name, values[at]!]));
  return { entry, params, ...sent };
}
