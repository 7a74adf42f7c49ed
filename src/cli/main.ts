#!/usr/bin/env node
import { createRequire } from "node:module";
import { UsageError } from "./usage-error.ts";

/** What each command's file exports. */
interface Command {
  /** Printed by `--help`. */
  readonly usage: string;
  /** Resolves to the exit code. What it throws is printed as one message. */
  run(args: string[]): number | Promise<number>;
}

// Loaded on demand, so that no command pays for another's dependencies.
const commands: Record<string, { summary: string; load: () => Promise<Command> }> = {
  generate: {
    summary: "Write a typed SDK from a route index",
    load: () => import("./generate.ts"),
  },
  route: {
    summary: "Say how a request is rate limited",
    load: () => import("./route.ts"),
  },
  probe: {
    summary: "Measure how buckets refill, with your own bot",
    load: () => import("./probe.ts"),
  },
  proxy: {
    summary: "Serve the rate limiter as an HTTP proxy",
    load: () => import("./proxy.ts"),
  },
};

const usage = `Usage: routecord <command> [options]

Commands:
${Object.entries(commands)
  .map(([name, { summary }]) => `  ${name.padEnd(10)}${summary}`)
  .join("\n")}

Options:
  -h, --help     Show this help, or a command's
  -v, --version  Show the version

Exits with 0 on success, 1 on failure and 2 on a wrong command line.`;

const isHelp = (arg: string): boolean => arg === "--help" || arg === "-h";

async function main([name, ...args]: string[]): Promise<number> {
  if (name === undefined) {
    console.error(usage);
    return 2;
  }
  if (name === "help" && args[0] !== undefined) return main([args[0], "--help"]);
  if (name === "help" || isHelp(name)) return print(usage);
  if (name === "--version" || name === "-v") {
    const manifest = createRequire(import.meta.url)("routecord/package.json");
    return print((manifest as { version: string }).version);
  }

  const entry = Object.hasOwn(commands, name) ? commands[name] : undefined;
  if (!entry) return fail("routecord", new UsageError(`unknown command ${JSON.stringify(name)}`));
  try {
    const command = await entry.load();
    return args.some(isHelp) ? print(command.usage) : await command.run(args);
  } catch (error) {
    return fail(`routecord ${name}`, error);
  }
}

function print(text: string): number {
  console.log(text);
  return 0;
}

function fail(program: string, error: unknown): number {
  console.error(`${program}: ${error instanceof Error ? error.message : String(error)}`);
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (!(error instanceof UsageError || String(code).startsWith("ERR_PARSE_ARGS_"))) return 1;
  console.error(`Run "${program} --help" for usage.`);
  return 2;
}

process.exitCode = await main(process.argv.slice(2));
