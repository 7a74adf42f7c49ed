/** A reason not to write. `--force` writes anyway, with a safe default in its place. */
export interface Problem {
  /** The file and entry at fault. */
  place: string;
  cause: string;
  /** What to add or change. */
  fix: string;
}

/** An entry of one of our own files that no longer fits the sources. */
export function stale(place: string, cause: string): Problem {
  return { place, cause: `stale: ${cause}`, fix: "Correct the entry, or remove it." };
}

export function formatProblems(problems: Problem[]): string {
  return problems.map(({ place, cause, fix }) => `- ${place}: ${cause}\n    ${fix}`).join("\n");
}
