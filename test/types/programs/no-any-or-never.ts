import type { BaseClient, Client, FileInput, UnknownComponent } from "routecord";

/** The path to each `any` or `never` inside a type, as far as `Depth` levels down. */
type Holes<T, Path extends string, Depth extends unknown[] = []> = 0 extends 1 & T
  ? Path
  : [T] extends [never]
    ? Path
    : Depth["length"] extends 4
      ? never
      : HolesInside<T, Path, [...Depth, unknown]>;

type HolesInside<T, Path extends string, Depth extends unknown[]> = T extends
  string | number | Uint8Array | FileInput | UnknownComponent | AbortSignal | URLSearchParams
  ? never
  : T extends readonly (infer Item)[]
    ? Holes<Item, `${Path}[]`, Depth>
    : T extends object
      ? { [Key in keyof T & string]: Holes<T[Key], `${Path}.${Key}`, Depth> }[keyof T & string]
      : never;

type HolesInFunction<Fn, Name extends string> = Fn extends (...args: infer Args) => infer Result
  ? | Holes<Awaited<Result>, `${Name} result`>
    | { [At in keyof Args]-?: Holes<Args[At], Name> }[number]
  : Name;

type HolesInClient<C> = {
  [Resource in keyof C & string]: {
    [Verb in keyof C[Resource] & string]: HolesInFunction<C[Resource][Verb], `${Resource}.${Verb}`>;
  }[keyof C[Resource] & string];
}[keyof C & string];

declare const holes: HolesInClient<Omit<Client, keyof BaseClient>>;
holes satisfies never;

// The search does find what it looks for.
type Faulty = HolesInClient<{
  a: { get(id: never): Promise<{ items: { data: ReturnType<typeof JSON.parse> }[] }> };
}>;
"a.get" satisfies Faulty;
"a.get result.items[].data" satisfies Faulty;
