import { setTimeout as sleep } from "node:timers/promises";
import type { BaseClient } from "../client/create-client.ts";
import { DiscordError, RoutecordError } from "../errors/errors.ts";
import { encodeText } from "../helpers/url-text.ts";
import { majorValue, routes } from "../routes.ts";
import { findValues } from "./find.ts";
import { awaitHeadroom, hasHeadroom } from "./headroom.ts";
import { GUILD, type Step, TEST_GUILD } from "./plan.ts";
import { type Report, reportOf } from "./report.ts";

export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly route: string;
  /** The model, and any note. */
  readonly outcome: string;
}

export interface ProbeOptions {
  readonly guildId: string;
  readonly steps: readonly Step[];
  readonly onProgress?: (progress: Progress) => void;
  /** Ends the probe after the route it is at, with the report so far. */
  readonly signal?: AbortSignal;
}

/** Reset-After is rounded to a millisecond, so a window must be seen to run down by a few. */
const PAIR_GAP_MS = 10;

/**
 * Calls each step's route twice in a row, and leaves the reading of the answers to the limiter.
 * The client should make no retries, as each would draw on a bucket unchecked.
 */
export async function probe(client: BaseClient, options: ProbeOptions): Promise<Report> {
  // The guild goes first: if that fails, the token or the guild is wrong, and so would every call.
  const steps = options.steps.toSorted(
    (a, b) => Number(b.path === GUILD) - Number(a.path === GUILD),
  );
  const values = new Map([[TEST_GUILD, options.guildId]]);
  const notes = new Map<string, string>();
  for (const [at, step] of steps.entries()) {
    if (options.signal?.aborted) break;
    const route = keyOf(step);
    const note = await measure(client, step, values).catch((error: unknown) => {
      if (!(error instanceof RoutecordError)) throw error;
      if (step.path !== GUILD) return describe(error);
      throw new Error(`cannot read the test guild, so nothing was probed. ${error.message}`);
    });
    if (note) notes.set(route, note);
    const model = modelOf(client, route);
    const outcome = note ? `${model} (${note})` : model;
    options.onProgress?.({ done: at + 1, total: steps.length, route, outcome });
  }
  return reportOf(client.limits.inspect().routes, notes);
}

/** Adds to `values` what the route yields. Returns why it stopped short, if it did. */
async function measure(
  client: BaseClient,
  step: Step,
  values: Map<string, string>,
): Promise<string | undefined> {
  const needed = [...Object.values(step.params), ...Object.values(step.query)];
  const missing = needed.find((name) => !values.has(name));
  if (missing) return `not called: found no ${missing.replace(/[A-Z]/g, " $&").toLowerCase()}`;
  const path = step.path.replace(/\{([^}]*)\}/g, (_, name: string) =>
    encodeText(values.get(step.params[name]!)!),
  );
  const searchParams = Object.fromEntries(
    Object.entries(step.query).map(([name, value]) => [name, values.get(value)]),
  );
  const read = (): Promise<unknown> => client.request("GET", path, undefined, { searchParams });

  const known = routes.find((route) => route.method === "GET" && route.path === step.path);
  const familyRoutes = routes.filter(({ family }) => family && family === known?.family).map(keyOf);
  if (!(await awaitHeadroom(client, familyRoutes, known ? majorValue(known, path) : ""))) {
    return "not called: it may share a bucket that is nearly empty";
  }
  for (const [name, value] of findValues(step.path, await read())) values.set(name, value);

  const key = keyOf(step);
  const snapshot = client.limits.inspect();
  const { model, limit } = snapshot.routes.find((route) => route.key === key) ?? {};
  if (model !== "unknown") return undefined;
  if (limit === undefined) return "the answer has no rate-limit headers";
  if (!hasHeadroom(snapshot, key)) return "a second call would empty the bucket";
  await sleep(PAIR_GAP_MS);
  await read();
  return undefined;
}

function keyOf({ method = "GET", path }: { method?: string; path: string }): string {
  return `${method} ${path}`;
}

function modelOf(client: BaseClient, key: string): string {
  return client.limits.inspect().routes.find((route) => route.key === key)?.model ?? "unknown";
}

/** Discord's own message is left out of a report, as it may quote an id. */
function describe(error: RoutecordError): string {
  if (!(error instanceof DiscordError)) return error.message.replace(`${error.route}: `, "");
  return `answered ${error.status}${error.code ? `, code ${error.code}` : ""}`;
}
