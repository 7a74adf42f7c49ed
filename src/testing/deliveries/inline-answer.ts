import type { Call } from "../api/call.ts";
import { INTERACTION } from "../api/constants.ts";
import type { Fields } from "../api/fields.ts";
import { Refusal } from "../api/refusal.ts";
import { readPayload } from "../api/request.ts";
import { behave } from "../behaviours/behave.ts";
import { validate } from "../validation/validate.ts";
import type { Backend } from "./backend.ts";

/**
 * Takes the answer in an endpoint's response, if it has one, by the callback route's own rules.
 * It crosses no socket, or it would race with the edit that follows a deferral.
 */
export async function takeInlineAnswer(
  backend: Backend,
  interaction: Fields,
  response: Response,
): Promise<void> {
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(`The endpoint responded with the status ${response.status}`);
  if (bytes.length === 0) {
    if (interaction.type !== INTERACTION.ping) return;
    throw new Error("The endpoint's response to a ping is empty, and must hold the pong");
  }

  const type = response.headers.get("content-type") ?? "none";
  const payload = await readPayload(bytes, type).catch((cause: unknown) => {
    throw new Error(`The endpoint's response is not JSON: its content type is ${type}`, { cause });
  });
  const { world, catalog } = backend;
  const { route } = catalog.select("interactions.respond");
  const call = {
    method: route.method,
    params: {
      interaction_id: String(interaction.id),
      interaction_token: String(interaction.token),
    },
    query: {},
    headers: {},
    ...payload,
    interaction: true,
    arrivedAtMs: backend.now(),
  } as Partial<Call> as Call;

  try {
    behave(world, route, call, backend.validates ? validate(world, route, call) : call.body);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Error(`Discord would refuse the endpoint's answer: ${JSON.stringify(error.failure)}`);
  }
}
