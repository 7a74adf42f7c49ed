// Runs one program with one client.
import { createRandom } from "../limiter/simulation/random.ts";
import type { Bot } from "./clients.ts";
import { resetClock, runClock, sleep } from "./clock.ts";
import { fake } from "./discord.ts";
import { createEdge } from "./edge.ts";
import type { History, Made } from "./history.ts";
import { useNetwork } from "./network.ts";
import type { Arg, Call, Program, Script } from "./program.ts";
import { readState } from "./state.ts";

/** Long enough for a dozen calls in a row to wait out a limit of an hour. */
const HORIZON_MS = 13 * 3_600_000;

let runs = 0;

/** `reference` is discord.js's run of the program, which fixes whom an outage strikes. */
export async function play(
  program: Program,
  createBot: (origin: string) => Bot,
  reference?: History,
): Promise<History> {
  resetClock();
  const random = createRandom(~program.seed);
  Math.random = () => random.between(0, 1);
  seed(program);
  const calls: History["calls"] = new Map();
  const edge = createEdge(program, calls, reference);
  useNetwork(edge);
  // An origin of its own keeps a run from the connections and limits of earlier ones.
  const bot = createBot(`http://127.0.0.1:${1024 + (runs++ % 60_000)}`);

  async function make(call: Call, script: Script, after: Made[], valueOf: (arg: Arg) => string) {
    const made: Made = {
      call,
      script,
      args: call.args.map(valueOf),
      place: calls.size,
      madeAtMs: performance.now(),
      endedAtMs: Infinity,
      ok: false,
      after,
      requests: [],
    };
    calls.set(call, made);
    edge.expect(made);
    try {
      made.result = await bot.send(call.route, made.args, structuredClone(call.body));
      made.ok = true;
    } catch (error) {
      made.error = error as Error;
    }
    made.endedAtMs = performance.now();
    return made;
  }

  async function run(script: Script) {
    await sleep(script.atMs);
    const interaction = fake.createInteraction(script.channel);
    const valueOf = (arg: Arg) => {
      if (typeof arg === "string") return arg;
      return "route" in arg ? Object(calls.get(arg)!.result).id : interaction[arg.interaction];
    };
    const unawaited: Promise<unknown>[] = [];
    let after: Made[] = [];
    for (const step of script.steps) {
      const possible = step.calls.filter(({ needs }) => !needs || calls.get(needs)?.ok);
      if (possible.length === 0) continue;
      const waitMs = Math.max(step.afterMs ?? 0, leadMs(possible[0]));
      if (waitMs > 0) await sleep(waitMs);
      const all = Promise.all(possible.map((call) => make(call, script, after, valueOf)));
      if (step.unawaited) unawaited.push(all);
      else after = await all;
    }
    await Promise.all(unawaited);
  }

  /** A client that is ahead must not make a call during a fault that discord.js made after it. */
  function leadMs(call: Call): number {
    const { outage, badGuild } = program.weather;
    const fromMs = outage?.fromMs ?? (badGuild && badGuild.untilMs < Infinity ? 0 : Infinity);
    const theirsMs = reference?.calls.get(call)?.madeAtMs ?? 0;
    return theirsMs > fromMs ? theirsMs - performance.now() : 0;
  }

  await runClock(Promise.all(program.scripts.map(run)), HORIZON_MS);
  const history: History = { calls: snapshotOf(calls), state: new Map() };
  const end = async () => {
    // A request that was given up may still be on its way.
    await sleep(1000);
    history.state = await readState(history.calls.values());
    await bot.close?.();
    for (const connection of edge.connections) connection.fail("read", "ECONNABORTED");
    await sleep(2000);
  };
  await runClock(end(), performance.now() + 60_000);
  return history;
}

/** A copy, since closing the client ends the calls that hung. */
function snapshotOf(calls: History["calls"]): History["calls"] {
  const copyIfOpen = (made: Made) => (made.endedAtMs < Infinity ? made : { ...made });
  return new Map(calls.entries().map(([call, made]) => [call, copyIfOpen(made)]));
}

function seed({ guilds, weather }: Program): void {
  fake.reset();
  for (const [name, limit] of weather.hidden ?? []) fake.setHiddenLimit(name, limit);
  for (const { id, channels, roles, members, messages } of guilds) {
    fake.addGuild({
      id,
      // Only an announcement channel's messages can be crossposted.
      channels: channels.map((id, at) => ({ id, type: at === 0 ? 5 : 0 })),
      roles: roles.map((id) => ({ id })),
      members: members.map((id) => ({ user: { id } })),
    });
    for (const { id, channel } of messages) fake.addMessage(channel, { id, content: "seeded" });
  }
}
