import { accessSync, constants, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { parseArgs } from "node:util";
import { DEFAULT_BASE_URL } from "../client/create-client.ts";
import { SNOWFLAKE } from "../helpers/snowflake.ts";
import { createClient } from "../index.ts";
import { formatReport } from "../probe/format-report.ts";
import { planProbe } from "../probe/plan.ts";
import { probe } from "../probe/probe.ts";
import { recordReport } from "../probe/record.ts";
import type { Report } from "../probe/report.ts";
import { readReport } from "../probe/saved-report.ts";
import { readAnnotations } from "../route-index/annotations.ts";
import { readRouteIndex } from "../route-index/route-index.ts";
import { UsageError } from "./usage-error.ts";

export const usage = `Usage: routecord probe --guild ID [options]
       routecord probe --from FILE [--record FILE]

Calls each read-only route twice as the bot whose token is in DISCORD_TOKEN, and shows how its
bucket refills, beside what the index says. It writes nothing to Discord. Ctrl-C ends it early,
with the report so far.

Options:
  --guild ID      A test guild that the bot is in
  --base-url URL  Default: ${DEFAULT_BASE_URL}
  --from FILE     Call nothing, and show a saved report
  --out FILE      Save the report as JSON
  --record FILE   Write its models and families into an annotations file`;

/** The probe is no bot's main work, so it takes a fifth of the global limit. */
const LIMITS = { globalPerSecond: 10 };

export async function run(args: string[]): Promise<number> {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    args,
    options: { guild: text, "base-url": text, from: text, out: text, record: text },
  });
  const empty = Object.entries(values).find(([, value]) => value === "");
  if (empty) throw new UsageError(`--${empty[0]} needs a value`);
  const { guild, "base-url": baseUrl, from, out, record } = values;
  if (from && (guild ?? baseUrl))
    throw new UsageError("--from goes without --guild and --base-url");
  if (out && record && resolve(out) === resolve(record)) {
    throw new UsageError("--out would overwrite the file of --record");
  }
  // Checked now, so that minutes of probing do not end in a mistyped path.
  if (record) readAnnotations(record);
  if (out) accessSync(dirname(out), constants.W_OK);

  const report = from ? readReport(from) : await measure(guild, baseUrl);
  console.log(formatReport(report));
  if (out) writeFileSync(out, `${JSON.stringify(report, null, 2)}\n`);
  if (record) {
    const changes = recordReport(report, record);
    console.log(`\n${record}:\n  ${changes.join("\n  ") || "nothing to change"}`);
  }
  return 0;
}

async function measure(guildId: string | undefined, baseUrl: string | undefined): Promise<Report> {
  if (!guildId || !SNOWFLAKE.test(guildId)) {
    throw new UsageError("--guild must be the id of a test guild that the bot is in");
  }
  const token = process.env.DISCORD_TOKEN;
  if (!token) throw new UsageError("set DISCORD_TOKEN to the bot's token");
  const index = readRouteIndex(createRequire(import.meta.url).resolve("routecord/index.json"));
  const client = createClient({ token, baseUrl, retries: 0, limits: LIMITS });
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort();
  process.once("SIGINT", interrupt);
  try {
    return await probe(client, {
      guildId,
      steps: planProbe(index.filter(({ coverage }) => coverage === "exercised")),
      signal: interrupted.signal,
      onProgress: ({ done, total, route, outcome }) =>
        console.error(`[${done}/${total}] ${route}: ${outcome}`),
    });
  } finally {
    process.off("SIGINT", interrupt);
    await client.close();
  }
}
