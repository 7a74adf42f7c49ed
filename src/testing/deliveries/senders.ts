import type { PongInteractionCallbackRequest } from "../../../generated/index.ts";
import { INTERACTION } from "../api/constants.ts";
import { textOf } from "../api/fields.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Backend } from "./backend.ts";
import { deliver, within, type Delivery, type DeliverySettings } from "./deliver.ts";
import { postTo, type Endpoint } from "./endpoint.ts";
import { takeInlineAnswer } from "./inline-answer.ts";
import { createSigner, type Signer } from "./signer.ts";

/** One of the two ways in which interactions reach a bot. */
export interface Sender extends DeliverySettings {
  ping(backend: Backend): Promise<Delivery<PongInteractionCallbackRequest>>;
}

export function overHttp(endpoint: Endpoint, signer: Signer, timeoutMs: number): Sender {
  const post = postTo(endpoint);
  const sender: Sender = {
    timeoutMs,
    async send(backend, interaction, signal) {
      const body = JSON.stringify(interaction);
      const response = await post(body, signer.headersFor(body), signal);
      await takeInlineAnswer(backend, interaction, response);
    },
    async ping(backend) {
      const delivery = await deliver<PongInteractionCallbackRequest>(backend, sender, {
        type: INTERACTION.ping,
      });
      const body = JSON.stringify(delivery.interaction);
      const response = await within(timeoutMs, "refuse a wrong signature", (signal) =>
        post(body, createSigner().headersFor(body), signal),
      );
      await response.body?.cancel();
      if (response.status === 401) return delivery;
      throw new Error(`The endpoint gave a wrong signature the status ${response.status}, not 401`);
    },
  };
  return sender;
}

export function overGateway(gateway: Gateway, timeoutMs: number): Sender {
  return {
    timeoutMs,
    send(_, data) {
      const guildId = textOf(data.guild_id) || undefined;
      if (gateway.dispatch({ name: "INTERACTION_CREATE", data, guildId })) return;
      throw new Error("No bot has logged in to the fake's gateway, or none to this guild's shard");
    },
    ping: () => Promise.reject(new TypeError("Discord pings only a bot's HTTP endpoint")),
  };
}
