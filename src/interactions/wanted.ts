import { ArgumentError } from "../errors/errors.ts";

/** Names, each with the kind of value that it holds. A `?` after the kind lets it be absent. */
export type Wanted<Kinds> = Record<string, (keyof Kinds & string) | `${keyof Kinds & string}?`>;

/** What reading `Names` gives. `& {}` makes editors show the fields, and not this type's name. */
export type Values<Kinds, Names> = {
  -readonly [Name in keyof Names]: Names[Name] extends `${infer Kind}?`
    ? Kinds[Kind & keyof Kinds] | undefined
    : Kinds[Names[Name] & keyof Kinds];
} & {};

/** A command's options, or a modal's inputs. */
export interface Inputs<Input extends { type: number }> {
  /** For errors, as in `the options of /ban`. */
  place: string;
  byName: Map<string, Input>;
  /** Each kind's name, to Discord's number for it. */
  types: Record<string, number>;
  /** Any input may be absent, since the user is still typing. */
  partial?: boolean;
  /** For errors: what to do about an absent input. Default: to read it with a `?`. */
  advice?: string | undefined;
  valueOf(input: Input): unknown;
}

/** Reads each wanted input. One that is absent or of another kind would make its type a lie. */
export function readWanted<Input extends { type: number }>(
  wanted: Record<string, string>,
  inputs: Inputs<Input>,
): Record<string, unknown> {
  const { place, byName, types, partial, advice } = inputs;
  const kinds = Object.keys(types);

  function read(name: string, declared: string): unknown {
    const kind = declared.replace(/\?$/, "");
    if (!kinds.includes(kind)) {
      throw new ArgumentError(name, `must be read as one of ${kinds.join(", ")}`);
    }
    const input = byName.get(name);
    if (!input) {
      if (partial || kind !== declared) return undefined;
      const optional = `read it as "${kind}?" if it is optional`;
      throw new ArgumentError(name, `is not among ${place}: ${advice ?? optional}`);
    }
    if (input.type === types[kind]) return inputs.valueOf(input);
    const actual = kinds.find((each) => types[each] === input.type) ?? `type ${input.type}`;
    throw new ArgumentError(name, `is read as "${kind}", but is "${actual}" in ${place}`);
  }

  return Object.fromEntries(Object.entries(wanted).map(([name, kind]) => [name, read(name, kind)]));
}
