import { ArgumentError } from "../errors/errors.ts";

/** What `readOptions` needs of a command, a subcommand or an option. */
export interface Defined {
  readonly name: string;
  readonly type?: number | null | undefined;
  readonly required?: boolean | null | undefined;
  readonly choices?: readonly { readonly value: string | number }[] | null | undefined;
  readonly options?: readonly Defined[] | null | undefined;
}

/**
 * What reading `Command` gives, where `ByType` has the value for each of Discord's option types.
 * With subcommands it is a union, told apart by `subcommand`.
 */
export type DefinedValues<ByType, Command, Path extends string = ""> = [
  Branches<OptionOf<Command>>,
] extends [never]
  ? Flat<(Path extends "" ? unknown : { subcommand: Path }) & Leaves<ByType, OptionOf<Command>>>
  : BranchValues<ByType, Branches<OptionOf<Command>>, Path extends "" ? "" : `${Path} `>;

type OptionOf<Command> = Command extends { options: readonly (infer Option)[] } ? Option : never;

type Branches<Option> = Extract<Option, { type: 1 | 2 }>;

type BranchValues<ByType, Branch, Prefix extends string> = Branch extends {
  name: infer Name extends string;
}
  ? DefinedValues<ByType, Branch, `${Prefix}${Name}`>
  : never;

type Leaves<ByType, Options> = {
  [Option in Options as Option extends { name: infer Name extends string } ? Name : never]:
    ValueOf<ByType, Option> | (Option extends { required: true } ? never : undefined);
};

type ValueOf<ByType, Option> = {
  [Type in keyof ByType]: Option extends { type: Type }
    ? [ChoiceOf<Option>] extends [never]
      ? ByType[Type]
      : ChoiceOf<Option> | Extract<ByType[Type], undefined>
    : never;
}[keyof ByType];

type ChoiceOf<Option> = Option extends { choices: readonly { value: unknown }[] }
  ? Option["choices"][number]["value"]
  : never;

/** Makes editors show the fields. */
type Flat<Fields> = { [Name in keyof Fields]: Fields[Name] } & {};

const OUT_OF_DATE = "so the registered command may be out of date";

/** The definitions of the options at `path`, which is a command's name and any subcommand's. */
export function optionsAt(command: Defined, path: readonly string[]): readonly Defined[] {
  let options: readonly Defined[] = [command];
  const used = `/${path.join(" ")}`;
  for (const [depth, name] of path.entries()) {
    const found = options.find((each) => each.name === name && (depth === 0 || isBranch(each)));
    if (!found) throw new ArgumentError("command", `is /${command.name}, which is not ${used}`);
    options = found.options ?? [];
  }
  if (options.some(isBranch)) {
    throw new ArgumentError("command", `has subcommands under ${used}, ${OUT_OF_DATE}`);
  }
  if (path.length > 1 && options.some(({ name }) => name === "subcommand")) {
    throw new ArgumentError("subcommand", "hides the subcommand's name: read it by its kind");
  }
  return options;
}

/** Discord holds users to the choices that it has, which may not be those of the definition. */
export function checkChoice({ name, choices }: Defined, value: unknown): void {
  if (value === undefined || !choices?.length) return;
  if (choices.some((choice) => choice.value === value)) return;
  throw new ArgumentError(name, `is none of its choices, ${OUT_OF_DATE}`);
}

function isBranch({ type }: Defined): boolean {
  return type === 1 || type === 2;
}
