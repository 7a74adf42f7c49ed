import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type {
  Interaction,
  InteractionRespondRequest,
  MessageResponse,
} from "../../../generated/index.ts";
import { MESSAGE_FLAG } from "../api/constants.ts";
import { fieldsOf, textOf, type Fields } from "../api/fields.ts";
import { overlay } from "../api/samples.ts";
import type { Backend } from "./backend.ts";

/** An interaction that the bot has answered. */
export interface Delivery<Answer = InteractionRespondRequest> {
  /** As it was sent. */
  interaction: Interaction;
  /** The first answer, whether it came in the response or by `interactions.respond`. */
  answer: Answer;
  /** The message that the answer created or updated. Waits while that shows "thinking…". */
  message(): Promise<MessageResponse>;
}

export interface DeliverySettings {
  /** Hands an interaction to the bot, by HTTP or over the gateway. */
  send: (backend: Backend, interaction: Fields, signal: AbortSignal) => Promise<void> | void;
  timeoutMs: number;
}

const POLL_MS = 2;

/** Completes and sends an interaction. Rejects where Discord would show the user a failure. */
export async function deliver<Answer>(
  backend: Backend,
  { send, timeoutMs }: DeliverySettings,
  fields: Fields,
  exact?: Fields,
): Promise<Delivery<Answer>> {
  const { interactions, messages, samples, botId } = backend.world;
  const shape = { kind: "ref", name: "Interaction" } as const;
  const filled = samples.fill(shape, overlay(structuredClone(fields), exact), {
    application: botId,
  });
  const payload = overlay(filled, exact) as Fields;
  const created = interactions.create({
    channelId: textOf(payload.channel_id) || undefined,
    type: Number(payload.type),
    messageId: textOf(fieldsOf(payload.message).id) || undefined,
    payload,
  });
  const record = interactions.get(created.token)!;
  const body = JSON.stringify({ ...payload, id: created.id, token: created.token });

  const answer = await within(timeoutMs, "answer the interaction", async (signal) => {
    await send(backend, JSON.parse(body), signal);
    return until(() => record.answer, signal);
  });

  function finishedMessage(): Fields | undefined {
    const message = messages.get(record.originalId ?? "");
    if (!message) throw new Error("The answer has no message, or it was deleted");
    return Number(message.flags) & MESSAGE_FLAG.loading ? undefined : message;
  }
  return {
    interaction: JSON.parse(body),
    answer: answer as Answer,
    message: () =>
      within(timeoutMs, "edit its deferred answer", async (signal) => {
        return (await until(finishedMessage, signal)) as unknown as MessageResponse;
      }),
  };
}

/** Runs a task against a deadline in real time, which a test's fake timers do not stop. */
export async function within<Result>(
  timeoutMs: number,
  duty: string,
  task: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const signal = AbortSignal.timeout(timeoutMs);
  return task(signal).catch((error: unknown) => {
    throw error === signal.reason ? new Error(`The bot did not ${duty} in ${timeoutMs} ms`) : error;
  });
}

async function until<Value>(read: () => Value | undefined, signal: AbortSignal): Promise<Value> {
  let value: Value | undefined;
  while ((value = read()) === undefined) {
    signal.throwIfAborted();
    await sleep(POLL_MS);
  }
  // Lets the bot read the fake's response, or a test that ends here would cut off its call.
  await setImmediate();
  return value;
}
