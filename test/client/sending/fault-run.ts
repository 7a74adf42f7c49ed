import { inspect } from "node:util";
import { createClient, memoryStore, RoutecordError } from "routecord";
import { createFakeDiscord } from "routecord/testing";

const FAULTS = [
  { kind: "reset" },
  { kind: "reset", applied: true },
  { kind: "stall" },
  { kind: "stall", applied: true },
  { kind: "server_error", status: 502 },
  { kind: "server_error", status: 500, applied: true },
  { kind: "truncate" },
  { kind: "stall_body" },
];
const FAULT_RATE = 0.1;
/** Every token below holds this. */
const SECRET = "s3cr3t";
const MARK = /9\d{8}9/;

/**
 * Makes mixed calls against a fake that breaks a tenth of all requests, and compares what each
 * caller was told with what the fake did. `problems` is empty when all is well.
 */
export async function faultRun({ calls, seed, workers, deadlineMs, fetch }) {
  const fake = await createFakeDiscord({ limits: false, seed });
  const rate = 1 - (1 - FAULT_RATE) ** (1 / FAULTS.length);
  for (const fault of FAULTS) fake.addFault({ ...fault, rate });
  const problems = [];
  const watch = (output) => {
    const text = inspect(output, { depth: null, showHidden: true });
    if (text.includes(SECRET)) problems.push(`a secret leaked: ${text}`);
  };
  const store = memoryStore();
  const discord = createClient({
    token: `bot-${SECRET}`,
    baseUrl: fake.baseUrl,
    store,
    limits: { globalPerSecond: 1e6 },
    timeoutMs: 1000,
    fetch,
    onEvent: watch,
  });

  const id = fake.id();
  const wait = { wait: true };
  const auth = { bearer: async () => `bearer-${SECRET}`, identity: "user" };
  const upload = (content) => ({ content, files: [{ name: "a.txt", data: content }] });
  // `stored` calls are counted in the channel, `once` ones in the log; the others may repeat.
  const kinds = [
    { count: "stored", send: (at, content) => discord.messages.create(at, { content }) },
    { count: "stored", send: (at, content) => discord.messages.create(at, upload(content)) },
    {
      count: "once",
      send: (at, content) => discord.webhooks.execute(at, SECRET, upload(content), wait),
    },
    {
      count: "once",
      send: (at, content) => discord.interactions.createFollowup(at, `i-${SECRET}`, { content }),
    },
    { count: "once", send: (at, name) => discord.roles.create(at, { name }) },
    { send: (at, mark) => discord.members.addRole(at, mark, id) },
    { send: (_, mark) => discord.channels.get(mark) },
    { send: (_, mark) => discord.guilds.list({ after: mark, auth }) },
  ];

  const endings = new Map();
  const channels = Array.from({ length: workers }, () => fake.id());
  let started = 0;
  async function callOnce(channel, kind) {
    const mark = `9${String(started++).padStart(8, "0")}9`;
    let ending = "resolved";
    await kind.send(channel, mark).catch((error) => {
      watch(error);
      ending = error.name;
      if (!(error instanceof RoutecordError) || ending === "ArgumentError")
        problems.push(error.stack);
    });
    endings.set(mark, { count: kind.count, ending });
  }
  const work = channels.map(async (channel) => {
    while (started < calls) await Promise.all(kinds.map((kind) => callOnce(channel, kind)));
  });
  let timer;
  await Promise.race([
    Promise.all(work),
    new Promise((resolve) => (timer = setTimeout(resolve, deadlineMs))),
  ]);
  clearTimeout(timer);
  const snapshot = store.join(fake.baseUrl, "", undefined).scheduler.inspect();
  watch([snapshot, discord]);
  if (endings.size < calls) problems.push(`${calls - endings.size} calls hung or never began`);
  if (snapshot.waiting + snapshot.inFlight > 0) problems.push("the limiter still holds calls");

  const contents = channels.map((channel) => fake.messages(channel).map(({ content }) => content));
  const stored = tally(contents.flat());
  const applied = tally(fake.calls.filter((call) => call.applied).map(markOf));
  for (const [mark, { count, ending }] of endings) {
    const times = (count === "stored" ? stored : applied).get(mark) ?? 0;
    if (count && times > 1) problems.push(`${mark} was applied ${times} times`);
    if (ending === "resolved" && times === 0) problems.push(`${mark} resolved but was lost`);
    if (count && times > 0 && ending !== "resolved" && ending !== "OutcomeUnknownError") {
      problems.push(`${mark} was applied, but its caller got ${ending}`);
    }
  }

  const { requests, faults } = fake.stats;
  await discord.close();
  await fake.close();
  const outcomes = Object.fromEntries(tally([...endings.values()].map(({ ending }) => ending)));
  return { problems, requests, faults, outcomes };
}

function markOf({ body, params, query }) {
  const values = [body?.content, body?.name, params.user_id, query.after, params.channel_id];
  return values.find((value) => value?.length === 10 && MARK.test(value));
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
