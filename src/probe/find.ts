import { type Finder, FINDERS } from "./plan.ts";

/** The values that one route's answer yields, by their names in `FINDERS`. */
export function findValues(path: string, answer: unknown): [name: string, value: string][] {
  return Object.entries(FINDERS).flatMap(([name, finder]) => {
    const value = finder.route === path ? find(finder, answer) : undefined;
    return value === undefined ? [] : [[name, value]];
  });
}

function find({ items, field, having, where = {} }: Finder, answer: unknown): string | undefined {
  const item = [items ? dig(answer, items) : answer]
    .flat()
    .find(
      (candidate) =>
        dig(candidate, field) != null &&
        (having === undefined || dig(candidate, having) != null) &&
        Object.entries(where).every(([name, values]) =>
          values.includes(dig(candidate, name) as string),
        ),
    );
  const value = dig(item, field) as string | number | Emoji | undefined;
  if (typeof value !== "object") return value?.toString();
  // A custom emoji that was deleted has no name.
  return value.id ? `${value.name ?? "_"}:${value.id}` : (value.name ?? undefined);
}

interface Emoji {
  readonly id?: string | null;
  readonly name?: string | null;
}

function dig(value: unknown, path: string): unknown {
  return path.split(".").reduce((at, key) => (Object(at) as Record<string, unknown>)[key], value);
}
