// What happened when one client ran one program.
import type { Call, Script } from "./program.ts";
import { ROUTES } from "./routes.ts";

/** How much later than with discord.js a call may end. */
export const SLACK_MS = 3500;

/** One request, as the network saw it. */
export interface Request {
  sentAtMs: number;
  /** When its answer or its reset came back. */
  endedAtMs?: number;
  /** What the client was told. */
  status?: number;
  /** The fault that it met. `dead`: an idle connection that the network had forgotten. */
  fault?: "5xx" | "stall" | "cut" | "dead";
  /** When it took effect, whether or not the client heard so. */
  appliedAtMs?: number;
  /** Until when its answer's headers count it against its bucket. */
  resetAtMs?: number;
  /** Until when its answer said that there is no room. `isHidden`: a 429 with room in the bucket. */
  limit?: { untilMs: number; isHidden: boolean };
  hasNonce: boolean;
}

/** A call that was made. */
export interface Made {
  call: Call;
  script: Script;
  args: string[];
  /** Counts the run's calls in the order that they were made. */
  place: number;
  madeAtMs: number;
  /** Infinity for one that never ended. */
  endedAtMs: number;
  ok: boolean;
  result?: unknown;
  error?: Error;
  /** The calls that its script had awaited just before. */
  after: Made[];
  /** Those sent while it was open, for it or for an identical call. It may have none. */
  requests: Request[];
}

export interface History {
  /** In the order that they were made. */
  calls: Map<Call, Made>;
  /** What each thing that was written to held at the end, by its path. */
  state: Map<string, string>;
}

/** What a write changes, by its path. A list of posts is one thing, and each post is another. */
export function thingOf({ call, args: [major, minor] }: Made): string | undefined {
  const { method, path } = ROUTES[call.route];
  if (method === "GET") return undefined;
  if (call.route === "messages.create") return `/channels/${major}/messages`;
  if (/^(messages|pins|reactions)\./.test(call.route))
    return `/channels/${major}/messages/${minor}`;
  if (/^(members|bans)\./.test(call.route)) return `/guilds/${major}/members/${minor}`;
  if (/^channels\.(update|setOverwrite)/.test(call.route)) return `/channels/${major}`;
  if (/^\/(webhooks|interactions)/.test(path)) return `/webhooks/${minor}`;
  return undefined;
}
