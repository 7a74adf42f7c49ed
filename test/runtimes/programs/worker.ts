import { createClient, memoryStore } from "routecord";
import { everyday } from "./everyday.ts";

declare const BASE_URL: string;

// One client for all requests, made where Workers allows no timer, I/O or random number.
const store = memoryStore();
const discord = createClient({ token: "t", baseUrl: BASE_URL, store });
const { scheduler } = store.join(BASE_URL, "", undefined);

let cancelled = false;

async function cancellation() {
  while (!cancelled) await new Promise((resolve) => setTimeout(resolve, 10));
  return "cancelled";
}

export default {
  async fetch(request: Request) {
    const { pathname, searchParams } = new URL(request.url);
    const channelId = searchParams.get("channel") ?? "";
    if (pathname === "/everyday") return Response.json(await everyday(discord, channelId));
    if (pathname === "/limiter") return Response.json(scheduler.inspect());
    if (pathname === "/cancel") return Response.json((cancelled = true));

    const deadlineMs = searchParams.get("deadline");
    const signal = deadlineMs ? AbortSignal.timeout(Number(deadlineMs)) : undefined;
    const posts = searchParams.getAll("content").map((content) =>
      discord.messages.create(channelId, { content }, { signal }).then(
        (message) => message.content,
        (error: Error) => error.name,
      ),
    );
    // Answering ends a request with its timers and I/O, as a caller's hanging up does in
    // production. A local workerd does not notice that.
    return Response.json(await (pathname === "/doomed" ? cancellation() : Promise.all(posts)));
  },
};
