// A process that judges seeds. The clock and the network come first, as they replace Node's own.
import "./clock.ts";
import "./network.ts";
import { setTimeout as realSleep } from "node:timers/promises";
import type { Job, Result } from "./judge-seeds.ts";

// undici is CommonJS, and would run before any module that is imported beside it.
const { loadClients } = await import("./clients.ts");
const { play } = await import("./play.ts");
const { createProgram } = await import("./program.ts");
const { timeline } = await import("./timeline.ts");
const { judge } = await import("./verdict.ts");

const { seeds, clients: names, checkout, show } = JSON.parse(process.argv[2]) as Job;
const clients = await loadClients(checkout);

// undici compiles its parser off this thread, which a virtual clock would not wait for.
for (const name of ["discord.js", ...names]) {
  const warmUp = createProgram(0);
  warmUp.scripts.length = 1;
  for (let tries = 1; ; tries++) {
    const { calls } = await play(warmUp, clients[name]);
    const failed = calls.values().find(({ ok }) => !ok);
    if (!failed) break;
    if (tries === 50) throw new Error(`${name} fails in calm weather`, { cause: failed.error });
    await realSleep(20);
  }
}

for (const seed of seeds) {
  const program = createProgram(seed);
  const reference = await play(program, clients["discord.js"]);
  for (const client of names) {
    const subject = await play(program, clients[client], reference);
    const verdict = judge(program.weather, reference, subject, client);
    const result: Result = { seed, client, weather: program.weather.name, ...verdict };
    if (show) {
      const shown = show === "first" ? undefined : show;
      result.timeline = timeline(program, [reference, subject], client, verdict.findings, shown);
    }
    await new Promise((sent) => process.send!(result, sent));
  }
}
process.exit();
