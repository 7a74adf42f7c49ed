import type { ChannelId, Client } from "../../generated/index.ts";
import { DiscordError } from "../errors/errors.ts";

/** Discord shows the indicator for 10 s. */
const RENEW_MS = 8000;

/**
 * Shows that the bot is typing while `work` runs, and gives its result. The work never waits for the
 * indicator, and never fails because of it.
 */
export async function withTyping<Result>(
  discord: Pick<Client, "channels">,
  channelId: ChannelId,
  work: () => Result | PromiseLike<Result>,
): Promise<Result> {
  let latest: AbortController | undefined;
  function type(): void {
    latest?.abort();
    latest = new AbortController();
    discord.channels.triggerTyping(channelId, { signal: latest.signal }).catch((error: unknown) => {
      // It would be refused again, and each 403 counts towards a ban.
      if (error instanceof DiscordError && error.status < 500) clearInterval(timer);
    });
  }

  type();
  const timer = setInterval(type, RENEW_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    // Typing that landed after the reply would show for 10 s more.
    latest?.abort();
  }
}
