import { withMiddleware } from "../client/calls/middleware.ts";
import { DEFAULT_MAX_WAIT_MS } from "../client/create-client.ts";
import { splitUrl } from "./address.ts";
import type { Attachment } from "./attachment.ts";
import { BotCall } from "./bot-call.ts";
import { asLateAsAMessage, isMessagePayload } from "./order.ts";
import { inspectCall, prepareRequest, repaired } from "./prepare.ts";
import { responseWith, resultOf } from "./response.ts";
import type { BotRequest, ResponseLike } from "./rest-manager.ts";
import { sendBotCall } from "./send-bot-call.ts";

/**
 * Takes the place of `REST.queueRequest`, and is where each call of the bot begins. `inspectCall` finds
 * its route, discord.js encodes it, `prepareRequest` puts that in our terms, and `sendBotCall` sends it.
 */
export async function queueRequest(
  attachment: Attachment,
  request: BotRequest,
): Promise<ResponseLike> {
  const { rest, client, options } = attachment;
  const inspected = inspectCall(request);
  const release = client.calls.hold();
  try {
    const resolved = repaired(request, await rest.resolveRequest(inspected.request));
    if (!isMessagePayload(inspected.fields)) await asLateAsAMessage();
    const { address, path } = splitUrl(rest.options.api, resolved.url);
    const prepared = prepareRequest(inspected, resolved, path, {
      limits: attachment.token.limits(),
      // discord.js waits out any rate limit, but no outage.
      maxWaitMs: options.maxWaitMs ?? Infinity,
      maxOutageMs: options.maxWaitMs ?? DEFAULT_MAX_WAIT_MS,
      timeoutMs: options.timeoutMs ?? rest.options.timeout,
      retries: options.retries ?? rest.options.retries,
      repeatWrites: client.repeatWrites,
      merge: client.merge,
      repeatable: inspected.repeat !== "never" || client.repeatWrites,
    });
    const encoded = { request, resolved, route: prepared.route, address, nonce: inspected.nonce };
    // Not awaited, so that a waiting call holds nothing of this function's.
    if (!options.middleware?.length) return sendBotCall(new BotCall(attachment, encoded), prepared);

    // Middleware deals in results, and discord.js in answers.
    let sent: ResponseLike | undefined;
    const sendCall = withMiddleware(options.middleware, async () => {
      sent = await sendBotCall(new BotCall(attachment, encoded), { ...prepared });
      return resultOf(sent);
    });
    return responseWith(await sendCall(client, prepared), sent);
  } finally {
    release?.();
  }
}
