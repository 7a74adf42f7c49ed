/** A reason for refresh not to write. `--force` writes anyway, with a safe default in its place. */
export interface Problem {
  /**
   * What `generate --spec` does with it. It ignores `upkeep` of the files in `routes/`, warns of
   * what is left `untyped`, and stops at what is `invalid` or a `clash` of functions' names.
   */
  kind: "upkeep" | "untyped" | "invalid" | "clash";
  /** The file and entry at fault. */
  place: string;
  cause: string;
  /** What to add or change in a checkout. */
  fix: string;
}

/** An entry of one of our own files that no longer fits the sources. */
export function stale(place: string, cause: string): Problem {
  return {
    kind: "upkeep",
    place,
    cause: `stale: ${cause}`,
    fix: "Correct the entry, or remove it.",
  };
}

export function formatProblems(problems: Problem[]): string {
  return problems.map(({ place, cause, fix }) => `- ${place}: ${cause}\n    ${fix}`).join("\n");
}
