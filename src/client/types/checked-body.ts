// Says in one line what is wrong with a body that has unions. Left to itself, the compiler prints
// every level of the body, and then blames whichever member of a union it tried last.
import type { FileInput } from "../uploads/upload.ts";
import type { Advice, Builder, FieldValue, NotFields, WithBuilders } from "./body-types.ts";

declare const mistake: unique symbol;

/** No value has this type. It is mapped so that the compiler's error shows it by name, in one piece. */
export type Mistake<Cause, Json> = {
  [Name in keyof (Unmet<Cause> & Hints<Json>)]: (Unmet<Cause> & Hints<Json>)[Name];
};

interface Unmet<Cause> {
  readonly [mistake]: Cause;
  /** Without this, the error would be that the body has unknown fields. */
  readonly [field: string]: unknown;
}

/** A body is wrong while it is being typed. These take any value, yet an editor completes them. */
type Hints<Json> = {
  [Name in NamesOf<Json>]?: FieldValue<ValueOf<Json, Name>, Name> | {} | null | undefined;
};
type NamesOf<Json> = Json extends readonly unknown[] ? number : keyof Json;

/** `WithBuilders<Json>`, or a `Mistake` if the `Given` body has one that can be named. */
export type Checked<Json, Given> = [Given] extends [never]
  ? Given // Never taken. It makes the compiler infer `Given` from the argument.
  : Verdict<Json, Causes<Json, Given>> | InGenericCode<Json, Causes<Json, Given>>;

type Verdict<Json, Cause> = [Cause] extends [never] ? WithBuilders<Json> : Mistake<Cause, Json>;

/**
 * A body whose type has a type parameter leaves `Verdict` undecided, and nothing fits that. Then
 * this is `WithBuilders<Json>`, as an undecided `Optional` takes any object. Otherwise it is `never`.
 */
type InGenericCode<Json, Cause> = WithBuilders<Json> & Optional<Cause extends never ? {} : never>;
type Optional<Fields> = { [Name in keyof Fields]?: unknown };

type Causes<Json, Given> = unknown extends Given
  ? never
  : [Given] extends [WithBuilders<Json>]
    ? Unasked<Given>
    : Misplaced<Given, Json> | InValue<Given, Json, "body">;

/** The advice of each call option that stands in the body. */
type Misplaced<Given, Json> = AdviceIn<ValueOf<Json, keyof Given>>;
type AdviceIn<Value> = Value extends Advice<infer Text> ? Text : never;

/** The types cannot require this field, since discord-api-types' messages have it as optional. */
type Unasked<Given> = Given extends
  Poll<infer Question> | { data: Poll<infer Question> } | { message: Poll<infer Question> }
  ? unknown extends Question
    ? never
    : [keyof Question & ("text" | "toJSON")] extends [never]
      ? "a poll's question needs text"
      : never
  : never;

type Poll<Question> = { poll: { question: Question } };

/** Files and call options are left out, as their types hold advice. */
type InValue<Given, Json, Path extends string> = [
  Extract<Json, FileInput | Advice<string>>,
] extends [never]
  ? Given extends readonly unknown[]
    ? InList<Given, Extract<Json, readonly unknown[]>, Path>
    : Given extends NotFields
      ? [`${Path} must be`, Json]
      : Given extends Builder<infer Built>
        ? InField<Built, Json, "", Path>
        : InObject<Given, Json, Path>
  : never;

type InList<
  Given extends readonly unknown[],
  Json extends readonly unknown[],
  Path extends string,
> = [Json] extends [never]
  ? `${Path} cannot be an array`
  : First<{
      [At in keyof Given]: InField<
        Given[At],
        Json[number],
        number,
        `${Path}[${At extends string ? At : ""}]`
      >;
    }>;

/** Items are alike, and so are their mistakes, so one is enough. */
type First<Found extends readonly unknown[]> = Found extends readonly [infer Head, ...infer Rest]
  ? [Head] extends [never]
    ? First<Rest>
    : Head
  : Found[number];

type InObject<Given, Json, Path extends string> = [Exclude<Json, NotFields>] extends [never]
  ? [`${Path} must be`, Json]
  : ByTags<Given, Exclude<Json, NotFields>, Tags, Path>;

type InField<Given, Json, Name, Path extends string> =
  Given extends FieldValue<Json, Name> ? never : InValue<Given, Json, Path>;

/** The fields that tell a union's members apart. */
type Tags = ["type", "style", "entity_type", "trigger_type", "target_type", "grant_type"];

/** Keeps the members that each tag allows, and then checks the fields of those that are left. */
type ByTags<Given, Json, Left, Path extends string> = Left extends [
  infer Tag extends string,
  ...infer Rest,
]
  ? [ValueOf<Known<Json>, Tag>] extends [never]
    ? ByTags<Given, Json, Rest, Path>
    : TagOf<Given, Tag> extends ValueOf<Json, Tag>
      ? ByTags<Given, Allowing<Json, Tag, TagOf<Given, Tag>>, Rest, Path>
      : WrongTag<TagOf<Given, Tag>, ValueOf<Known<Json>, Tag>, Tag, Path>
  : InFields<Given, Json, Path>;

type TagOf<Given, Tag> = Tag extends keyof Given ? Given[Tag] : undefined;
type ValueOf<Json, Tag> = Json extends unknown ? Json[Tag & keyof Json] : never;
/** Without `UnknownComponent`. */
type Known<Json> = Json extends unknown ? (string extends keyof Json ? never : Json) : never;

type Allowing<Json, Tag, Value> = Json extends unknown
  ? [Extract<Value, ValueOf<Json, Tag>>] extends [never]
    ? never
    : Json
  : never;

/** The types of a button and of the select menus, and those of a row and of a file. */
type InRow = 2 | 3 | 5 | 6 | 7 | 8;
type BesideRow = 1 | 13;

type WrongTag<Value, Allowed, Tag extends string, Path extends string> = [Value] extends [undefined]
  ? `${Path} needs ${Tag}`
  : // As text, since `number` fits any enum, such as that of a builder's type.
    [`${number}`, Value] extends [`${Value & number}`, number | null | undefined]
    ? `${Path}.${Tag} is any number: write as const after the object that holds it`
    : [Value, BesideRow, Extract<Allowed, InRow>] extends [InRow, Allowed, never]
      ? `${Path} goes in a row: { type: 1, components: [it] }`
      : [`${Path}.${Tag} must be`, Exclude<Allowed, null | undefined>];

type InFields<Given, Json, Path extends string> = Json extends unknown
  ? {
      [Name in keyof Json & string]: Name extends keyof Given
        ? InField<Given[Name], Json[Name], Name, `${Path}.${Name}`>
        : {} extends Pick<Json, Name>
          ? never
          : `${Path} needs ${Name}`;
    }[keyof Json & string]
  : never;
