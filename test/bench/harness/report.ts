import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** A Markdown table, padded so that it also reads in a terminal. */
export function printTable(head: string[], rows: string[][]): void {
  const widths = head.map((_, column) =>
    Math.max(...[head, ...rows].map((row) => row[column]!.length)),
  );
  const line = (cells: string[]) =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column]!)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log(`\n${[head, rule, ...rows].map(line).join("\n")}`);
}

/** Writes `results/NAME.json`, or that name in `directory`, with the machine it was measured on. */
export async function writeResults(name: string, results: object, directory?: string) {
  const file = `${directory ?? fileURLToPath(new URL("../results", import.meta.url))}/${name}.json`;
  const machine = { node: process.version, cpu: cpus()[0]?.model, cores: availableParallelism() };
  const text = JSON.stringify({ date: new Date().toISOString().slice(0, 10), machine, ...results });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, await format(text, { ...(await resolveConfig(file)), parser: "json" }));
  console.log(`Wrote ${file}`);
}
