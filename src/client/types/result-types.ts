// How a generated function's result follows its options, with one signature and no overloads.

/**
 * Just `Options`, so that a misspelt option is caught. The branch that is never taken makes the
 * compiler infer `Given` from the argument.
 */
export type Noted<Options, Given> = [Given] extends [never] ? Given : Options;

/** `Yes` if the options set `Flag`, `No` if they do not, and either if only the run can tell. */
export type IfAsked<Given, Flag extends string, Yes, No> = unknown extends Given
  ? Yes | No
  : Given extends Readonly<Record<Flag, true>>
    ? Yes
    : true extends Given[Flag & keyof Given]
      ? Yes | No
      : No;

/** A result in which these fields are there, and not null. */
export type Having<Result, Name extends string> = Result extends readonly (infer Item)[]
  ? Having<Item, Name>[]
  : Result & { [Field in Name & keyof Result]: NonNullable<Result[Field]> };
