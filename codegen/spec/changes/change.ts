export interface Change {
  /** Code that compiled before may now not compile, or may fail. */
  breaking: boolean;
  /** A function, route or type, or a dotted path into one. */
  at: string;
  what: string;
}

export const breaking = (at: string, what: string): Change => ({ breaking: true, at, what });
export const safe = (at: string, what: string): Change => ({ breaking: false, at, what });

interface Comparison<Value> {
  added(value: Value, key: string): Change[];
  removed(value: Value, key: string): Change[];
  kept(before: Value, after: Value, key: string): Change[];
}

export function compare<Value>(
  before: Iterable<readonly [string, Value]>,
  after: Iterable<readonly [string, Value]>,
  on: Comparison<Value>,
): Change[] {
  const [old, next] = [new Map(before), new Map(after)];
  return [
    ...[...old].flatMap(([key, value]) => {
      const kept = next.get(key);
      return kept === undefined ? on.removed(value, key) : on.kept(value, kept, key);
    }),
    ...[...next].flatMap(([key, value]) => (old.has(key) ? [] : on.added(value, key))),
  ];
}

export function formatChanges(changes: Change[]): string {
  const section = (title: string, isBreaking: boolean): string[] => {
    const lines = linesOf(changes.filter((change) => change.breaking === isBreaking));
    return lines.length > 0 ? [`${title} (${lines.length}):\n${lines.join("\n")}`] : [];
  };
  const breaks = section("Breaking changes", true);
  const sections = [...breaks, ...section(breaks.length > 0 ? "Other changes" : "Changes", false)];
  return sections.join("\n\n") || "No changes for users of the SDK.";
}

/** Siblings that changed in the same way share a line. */
function linesOf(changes: Change[]): string[] {
  const groups = new Map<string, { owner: string; what: string; names: Set<string> }>();
  for (const { at, what } of changes) {
    const owner = at.includes(" ") ? at : at.slice(0, at.lastIndexOf(".") + 1);
    const key = `${owner}: ${what}`;
    const group = groups.getOrInsert(key, { owner, what, names: new Set() });
    group.names.add(at.slice(owner.length));
  }
  return [...groups.values()].map(({ owner, what, names }) => {
    const list = [...names].join(", ");
    if (names.size === 1) return `- ${owner}${list}: ${what}`;
    return owner ? `- ${owner}{${list}}: ${what}` : `- ${what}: ${list}`;
  });
}
