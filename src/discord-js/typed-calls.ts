import { endpoints, tables } from "../../generated/endpoints.ts";
import type { Client } from "../../generated/index.ts";
import { type SendFunction, withMiddleware } from "../client/calls/middleware.ts";
import { type CloseOptions, numberOption } from "../client/calls/options.ts";
import type { PreparedRequest } from "../client/calls/prepared-request.ts";
import { restOn } from "../client/create-client.ts";
import { ownCredentials } from "../client/requests/build-request.ts";
import { withResources } from "../client/resources.ts";
import { send } from "../client/sending/send.ts";
import { addressOf } from "./address.ts";
import type { Attachment } from "./attachment.ts";
import { asLateAsAMessage, lanesUnderAttach } from "./order.ts";
import { UNREAD } from "./token.ts";
import { transportFor } from "./transport.ts";

/** A routecord client that sends as the `REST` does: with its token, agent, headers and limits. */
export function typedClient(
  attachment: Attachment,
  onClose: (closed: Promise<void>) => void,
): Client {
  const { rest, library, client, token, options } = attachment;
  const wrapped = withMiddleware(options.middleware, send);

  const sendCall: SendFunction = async (_, request) => {
    const { api, version } = rest.options;
    const release = client.calls.hold();
    try {
      request.buffering?.body.catch(() => {});
      // discord.js takes one microtask to encode a call, and this one must not overtake that.
      await Promise.resolve();
      await asLateAsAMessage();
      const transport = transportFor(rest, library);
      const context = { ...client, ...addressOf(`${api}/v${version}`), transport };
      return await wrapped(context, { ...completed(attachment, request), isHeld: !!release });
    } finally {
      release?.();
    }
  };
  const { base, ...calls } = restOn(client, endpoints, sendCall);

  async function close(closeOptions?: CloseOptions): Promise<void> {
    // A bad argument must leave the bot attached.
    numberOption("drainMs", closeOptions?.drainMs, 0, 0);
    token.stop();
    const closed = base.close(closeOptions);
    onClose(closed);
    await closed;
  }
  return withResources<Client>({ ...calls, base: { ...base, close } }, tables);
}

/** Adds the `REST`'s headers, and the token if the call was made before that could be read. */
function completed({ rest, client, token }: Attachment, request: PreparedRequest): PreparedRequest {
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(rest.options.headers ?? {})) {
    headers[name.toLowerCase()] = value;
  }
  Object.assign(headers, request.headers);
  const lanes = lanesUnderAttach(request.route, request.compiled, "typed");
  let route = { ...request.route, ...lanes, limits: token.limits() };
  if (route.identity === UNREAD.identity) {
    const { authorization, identity, credential } = ownCredentials(client, request.compiled);
    if (authorization) headers.authorization = authorization;
    route = { ...route, identity, credential };
  }
  return { ...request, headers, route };
}
