// Clients that share a model of Redis on a virtual clock, where a wait can be measured exactly.
import { EPOCH_MS, resetClock, runClock, sleep } from "../differential/clock.ts";
import { type Connection, useNetwork } from "../differential/network.ts";
import { createRandom } from "../limiter/simulation/random.ts";

const { createClient } = await import("routecord");
const { redisStore } = await import("routecord/redis");
const { ask, fake } = await import("../differential/discord.ts");

export { fake, sleep };

export interface Setting {
  seed: number;
  /** How long Redis takes to answer, give or take a fifth. It may change during a run. */
  redisMs: number;
  /** Counts up. */
  commands?: number;
}

/** After `exit`, Redis hears no more of it. */
type Process = ReturnType<typeof createClient> & { exit(): void };

let runs = 0;

/** `work` gets a function that starts a process. Discord is 80 ms away. */
export async function virtualFleet<Result>(
  setting: Setting,
  work: (join: () => Process, notices: string[]) => Promise<Result>,
): Promise<Result> {
  resetClock();
  fake.reset();
  const random = createRandom(setting.seed);
  const connections = new Set<Connection>();
  useNetwork({
    connections,
    handshakeMs: 1,
    isRefusing: () => false,
    async carry({ bytes }, connection) {
      await sleep(random.whole(25, 55));
      const answer = await ask(bytes);
      await sleep(random.whole(25, 55));
      connection.receive(answer.bytes);
    },
  });

  const records = new Map<string, { value: string; expiresAtMs: number }>();
  /** What the store's script does. */
  async function compareAndSet(_sha, _keys, key, checksum, value, ttlMs) {
    setting.commands = (setting.commands ?? 0) + 1;
    const legMs = () => (setting.redisMs / 2) * random.between(0.8, 1.2);
    await sleep(legMs());
    const nowMs = EPOCH_MS + performance.now();
    const record = records.get(key);
    const current = record && record.expiresAtMs > nowMs ? record.value : "";
    const matches = current.slice(0, 16) === checksum;
    if (matches && value !== undefined) records.set(key, { value, expiresAtMs: nowMs + ttlMs });
    await sleep(legMs());
    return [Math.floor(nowMs / 1000), (nowMs % 1000) * 1000, ...(matches ? [] : [current])];
  }

  const baseUrl = `http://127.0.0.1:${1024 + runs++}/api/v10`;
  const notices: string[] = [];
  function join() {
    let isAlive = true;
    const run: typeof compareAndSet = (...args) =>
      isAlive ? compareAndSet(...args) : new Promise(() => {});
    const client = createClient({
      token: "fleet",
      baseUrl,
      store: redisStore({ client: { eval: run, evalsha: run } }),
      onEvent: (event) => event.type === "notice" && notices.push(event.notice.type),
    });
    return Object.assign(client, { exit: () => (isAlive = false) });
  }
  const done = work(join, notices);
  await runClock(done, 300_000);
  for (const connection of connections) connection.destroy();
  return Promise.race([done, Promise.reject(new Error("Calls still wait after five minutes"))]);
}
