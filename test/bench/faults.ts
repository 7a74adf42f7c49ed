// Usage: node -C routecord-source test/bench/faults.ts [mixed] [outage] [options]
//   mixed    a tenth of requests meet a fault: --calls N, --seed N, --fetch
//   outage   20 s of refused connections, then of 503s, beside the peers: --only refused|503,
//            --clients A,B, --baseline DIR
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { faultRun } from "../client/sending/fault-run.ts";
import { outage, OUTAGES } from "./faults/outage.ts";
import { CLIENTS } from "./harness/bots.ts";
import { PEERS } from "./harness/peers.ts";
import { buildPackage } from "./harness/processes.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    calls: { type: "string", default: "20000" },
    seed: { type: "string", default: "1" },
    fetch: { type: "boolean" },
    clients: { type: "string", default: ["routecord", "baseline", "attached", ...PEERS].join() },
    baseline: { type: "string" },
    only: { type: "string" },
  },
});

/** Each returns whether routecord came through. */
const scenarios = {
  async mixed() {
    const calls = Number(values.calls);
    const { problems, ...figures } = await faultRun({
      calls,
      seed: Number(values.seed),
      workers: 100,
      deadlineMs: 30_000 + calls * 10,
      fetch: values.fetch ? fetch : undefined,
    });
    console.log({ calls, ...figures, problems: problems.length });
    for (const problem of problems.slice(0, 20)) console.error(problem);
    return problems.length === 0;
  },

  async outage() {
    const baseline = values.baseline && resolve(values.baseline);
    const clients = CLIENTS.filter(
      (client) => values.clients.split(",").includes(client) && (baseline || client !== "baseline"),
    );
    buildPackage();
    const kinds = (values.only ? [values.only] : Object.keys(OUTAGES)) as (keyof typeof OUTAGES)[];
    const rows = [];
    for (const kind of kinds) rows.push(...(await outage(kind, clients, baseline)));
    return rows
      .filter(({ client }) => client === "routecord" || client === "attached")
      .every(({ lost, mayLose, doubled, hung }) => lost <= mayLose && doubled + hung === 0);
  },
};

for (const name of positionals.length > 0 ? positionals : Object.keys(scenarios)) {
  if (!Object.hasOwn(scenarios, name)) throw new Error(`"${name}" is not mixed or outage`);
  if (!(await scenarios[name as keyof typeof scenarios]())) process.exitCode = 1;
}
