// What a run left behind at Discord, and where two runs must agree on it.
import { ask, fake } from "./discord.ts";
import { thingOf, type History, type Made } from "./history.ts";
import { ROUTES } from "./routes.ts";

/** The fields that programs set. Others hold times and ids, which differ between runs. */
const FIELDS = [
  ["content", "embeds", "title", "pinned", "reactions", "emoji", "flags"],
  ["name", "topic", "nsfw", "rate_limit_per_user", "permission_overwrites", "allow"],
  ["nick", "roles", "communication_disabled_until"],
].flat();

let readers = 0;

/** The same in every run, where the path holds an id that Discord made during the run. */
function nameOf(made: Made, thing: string): string {
  if (made.call.route.startsWith("interactions.")) return `interaction in ${made.script.channel}`;
  const at = made.call.args.findIndex((arg) => typeof arg === "object");
  return at < 0 ? thing : thing.replace(made.args[at], `(result of #${made.call.needs!.id})`);
}

function writesOf(calls: Iterable<Made>): Map<string, Made[]> {
  const writes = new Map<string, Made[]>();
  for (const made of calls) {
    const thing = thingOf(made);
    if (thing) writes.getOrInsert(nameOf(made, thing), []).push(made);
  }
  return writes;
}

export async function readState(calls: Iterable<Made>): Promise<History["state"]> {
  const state: History["state"] = new Map();
  fake.setHiddenLimit("members.get", false);
  for (const [name, [made]] of writesOf(calls)) state.set(name, await read(made));
  return state;
}

async function read(made: Made): Promise<string> {
  const thing = thingOf(made)!;
  if (thing.endsWith("/messages") || thing.startsWith("/webhooks")) {
    const channel = made.call.route.startsWith("interactions.")
      ? made.script.channel
      : made.args[0];
    const posts = fake.messages(channel).map(({ content }) => content);
    return posts.filter((content) => content.startsWith("post")).join();
  }
  // A token of its own has limits of its own.
  const head = `host: fake\r\nauthorization: Bot reader${readers++}`;
  const { status, body } = await ask(`GET /api/v10${thing} HTTP/1.1\r\n${head}\r\n\r\n`);
  if (status !== 200 && status !== 404) throw new Error(`${thing} cannot be read: ${status}`);
  if (status === 404) return "gone";
  const value = JSON.parse(body);
  value.roles?.sort();
  return JSON.stringify(value, FIELDS);
}

const appliedAt = ({ requests }: Made) => requests.flatMap(({ appliedAtMs }) => appliedAtMs ?? []);

/** A write that was merged into another has no request, and counts by its success. */
const tookEffect = (made: Made) => made.ok || appliedAt(made).length > 0;

/** Whether Discord made more than one thing of this call. */
export function isDoubled({ call, requests }: Made): boolean {
  const applied = requests.filter(({ appliedAtMs }) => appliedAtMs !== undefined);
  const { copy } = ROUTES[call.route];
  if (!copy || applied.length < 2) return false;
  return copy === "doubles" || !applied.every(({ hasNonce }) => hasNonce);
}

export interface Comparison {
  thing: string;
  writes: Made[];
  theirs: string;
  ours: string;
}

/**
 * The things on which the same writes took effect. One is left out if discord.js doubled a write
 * to it or let one overtake another, since what it holds then is an accident.
 */
export function comparable(reference: History, subject: History): Comparison[] {
  const ids = (writes: Made[]) => writes.map(({ call }) => call.id).join();
  const ourWrites = writesOf(subject.calls.values());
  return [...writesOf(reference.calls.values())].flatMap(([thing, all]) => {
    const theirs = all.filter(tookEffect);
    const writes = ourWrites.get(thing)?.filter(tookEffect) ?? [];
    const times = theirs.flatMap(appliedAt);
    const isOrderly = times.every((atMs, n) => n === 0 || atMs > times[n - 1]);
    if (ids(theirs) !== ids(writes) || writes.length === 0) return [];
    if (!isOrderly || theirs.some(isDoubled)) return [];
    return { thing, writes, theirs: reference.state.get(thing)!, ours: subject.state.get(thing)! };
  });
}
