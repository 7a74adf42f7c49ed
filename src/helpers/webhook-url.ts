import { ArgumentError } from "../errors/errors.ts";

export interface WebhookAddress {
  readonly id: string;
  readonly token: string;
  /** The URL's `thread_id`, where it has one. */
  readonly threadId: string | undefined;
}

/** Takes apart the URL that Discord's "Copy Webhook URL" gives. The host is not used. */
export function parseWebhookUrl(url: string | URL): WebhookAddress {
  const text = String(url).trim();
  const [, id, token] = /\/webhooks\/(\d{1,20})\/([\w-]+)(?:[/?#]|$)/.exec(text) ?? [];
  if (!id || !token) {
    throw new ArgumentError("url", "must be like https://discord.com/api/webhooks/ID/TOKEN");
  }
  return { id, token, threadId: /[?&]thread_id=(\d+)/.exec(text)?.[1] };
}
