import { type Finder, FINDERS } from "./plan.ts";

/** The values that one route's answer yields, by their names in `FINDERS`. */
export function findValues(path: string, answer: unknown): [name: string, value: string][] {
  return Object.entries(FINDERS).flatMap(([name, finder]) => {
    const value = finder.route === path ? find(finder, answer) : undefined;
    return value === undefined ? [] : [[name, value]];
  });
}

function find({ items, field, having, where = {} }: Finder, answer: unknown): string | undefined {
  const item = [items ? valueAt(answer, items) : answer]
    .flat()
    .find(
      (candidate) =>
        valueAt(candidate, field) != null &&
        (having === undefined || valueAt(candidate, having) != null) &&
        Object.entries(where).every(([name, values]) =>
          values.includes(valueAt(candidate, name) as string),
        ),
    );
  const value = valueAt(item, field) as string | number | Emoji | undefined;
  if (typeof value !== "object") return value?.toString();
  // A custom emoji that was deleted has no name.
  return value.id ? `${value.name ?? "_"}:${value.id}` : (value.name ?? undefined);
}

interface Emoji {
  readonly id?: string | null;
  readonly name?: string | null;
}

function valueAt(value: unknown, path: string): unknown {
  return path.split(".").reduce((at, key) => (Object(at) as Record<string, unknown>)[key], value);
}
