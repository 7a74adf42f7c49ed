import type { Interaction } from "../../generated/index.ts";
import type { SignedRequest } from "./raw-request.ts";
import { SignatureError } from "./signature-error.ts";
import { signedBody } from "./signed-body.ts";
import type { WebhookEventPayload } from "./webhook-events.ts";

/**
 * Checks that Discord signed the request within the last five minutes, and returns its interaction.
 * Rejects with `SignatureError` otherwise, which should be answered with a 401.
 *
 * @param request A web `Request`, a request of Node's `http` server or of Cloud Functions, a Lambda
 * event, or `{ body, headers }`.
 * @param publicKey The application's public key, in hex, as the Developer Portal shows it.
 */
export async function verifyInteraction(
  request: SignedRequest,
  publicKey: string,
): Promise<Interaction> {
  const payload = parse(await signedBody(request, publicKey));
  if (isEvent(payload)) throw malformed("is a webhook event: use verifyEvent");
  if (typeof payload.type !== "number") throw malformed("is not an interaction");
  return payload as Interaction;
}

/**
 * As `verifyInteraction`, for a request to the application's Webhook Events URL. Answer it with a
 * 204. The payload of a ping has no `event`.
 */
export async function verifyEvent(
  request: SignedRequest,
  publicKey: string,
): Promise<WebhookEventPayload> {
  const payload = parse(await signedBody(request, publicKey));
  if (!isEvent(payload)) throw malformed("is not a webhook event");
  return payload as WebhookEventPayload;
}

/** No other field is checked: Discord wrote them, and adds to them without notice. */
interface Payload {
  type?: unknown;
  event?: unknown;
}

function parse(text: string): Payload {
  try {
    return Object(JSON.parse(text));
  } catch {
    // The parser's message is dropped, since it quotes the body, which holds a token.
    return {};
  }
}

/** One key signs both kinds, and an event has the `type` of an interaction's ping. */
function isEvent({ type, event }: Payload): boolean {
  return type === 0 || (type === 1 && event != null);
}

function malformed(problem: string): SignatureError {
  return new SignatureError("malformed", `the body is signed, but ${problem}`);
}
