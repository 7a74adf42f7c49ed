/** Each fact that was checked, by place and aspect, with the ways in which it differed. */
export class Findings {
  readonly #facts = new Map<string, { aspect: string; place: string; how: Set<string> }>();

  /** A fact checked several times agrees only if it does every time. */
  record(aspect: string, place: string, ...differences: (string | false)[]): void {
    const key = `${aspect} ${place}`;
    const fact = this.#facts.get(key) ?? { aspect, place, how: new Set() };
    for (const difference of differences) if (difference) fact.how.add(difference);
    this.#facts.set(key, fact);
  }

  /** Lines of the form `place: how`. */
  get differences(): string[] {
    return [...this.#facts.values()]
      .flatMap(({ place, how }) => [...how].map((each) => `${place}: ${each}`))
      .sort();
  }

  get agreement(): Record<string, { checked: number; agreeing: number }> {
    const totals = {};
    for (const { aspect, how } of this.#facts.values()) {
      totals[aspect] ??= { checked: 0, agreeing: 0 };
      totals[aspect].checked++;
      if (how.size === 0) totals[aspect].agreeing++;
    }
    return totals;
  }
}

export interface Explanation {
  reason: string;
  /** A regular expression over `place: how`, for a whole class of differences. */
  pattern?: string;
  /** From how they differ to the places, one by one. `Type.{a,b}` stands for two places. */
  places?: Record<string, string[]>;
}

export function explain(differences: string[], explanations: Record<string, Explanation>) {
  const remaining = new Set(differences);
  const stale: string[] = [];
  const counts: Record<string, number> = {};
  for (const [title, { pattern, places = {} }] of Object.entries(explanations)) {
    const listed = Object.entries(places).flatMap(([how, all]) =>
      all.flatMap(expand).map((at) => `${at}: ${how}`),
    );
    const matched = pattern ? [...remaining].filter((line) => new RegExp(pattern).test(line)) : [];
    if (pattern && matched.length === 0) stale.push(`${title}: ${pattern}`);
    for (const line of [...listed, ...matched]) if (!remaining.delete(line)) stale.push(line);
    counts[title] = listed.length + matched.length;
  }
  return { unexplained: [...remaining], stale, counts };
}

function expand(places: string): string[] {
  const [, owner, fields] = /^(.*)\{(.*)\}$/.exec(places) ?? [];
  return fields ? fields.split(",").map((field) => owner + field) : [places];
}
