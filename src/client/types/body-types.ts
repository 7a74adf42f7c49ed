// What a generated function accepts as a body, beyond the named type that describes it.
import type { TemporalInstant } from "../../helpers/timestamp.ts";
import type { CallOptions } from "../calls/options.ts";
import type { FileInput } from "../uploads/upload.ts";

declare const advice: unique symbol;
declare const json: unique symbol;

/** No value has this type. It puts its text in the compiler's error. */
export interface Advice<Text extends string> {
  readonly [advice]: Text;
}

type MisplacedOption<Name extends string> =
  Advice<`${Name} goes in the options, the argument after the body`>;

type OptionAdvice = { [Name in keyof CallOptions]?: MisplacedOption<Name> | undefined };

/** Bodies extend this, so that options in a body's place do not compile. */
export interface NoCallOptions extends OptionAdvice {}

/** A body of any type but call options alone. Pass such a body as `unknown` to send it anyway. */
export type NotOptions<Body> = Body &
  ([keyof Body] extends [never]
    ? unknown
    : keyof Body extends keyof CallOptions
      ? NoCallOptions
      : unknown);

/** Anything that is sent as what its `toJSON()` returns, such as discord.js's `EmbedBuilder`. */
export interface Builder<Json> {
  toJSON(): Json;
}

/** A `Json`, in which a builder may stand for the whole or for any object inside. */
export type WithBuilders<Json> = (Fields<Json> | BuilderIfRequired<Json>) & MayBeBuilder<Json>;

// Where no field is required a builder fits `Fields`. With no union, a typo gets "did you mean".
type BuilderIfRequired<Json> = {} extends Json ? never : Builder<Json>;

/** Nearly anything fits a type with no required field, so there a builder's kind is checked too. */
interface MayBeBuilder<Json> {
  toJSON?(): {} extends Json ? Json & OfNoOtherKind<Json> : unknown;
  readonly [json]?: Json;
}

/** Fields that give away an embed, a modal, a component or a command. */
type Telltale = "title" | "custom_id" | "accent_color" | "accessory" | "name_localizations";

type OfNoOtherKind<Json> = {
  [Name in Exclude<Telltale, keyof Json>]?: Advice<"this builder is of another kind">;
};

/** What Discord receives for a function's body parameter. */
export type PlainBody<Body> = typeof json extends keyof Body ? AsSent<Body[typeof json]> : Body;

/** A time or a bigint arrives as text. */
type AsSent<Value> = Value extends Time | bigint
  ? string
  : Value extends Primitive | FileInput | Advice<string>
    ? Value
    : unknown extends Value
      ? Value
      : { [Name in keyof Value]: AsSent<Value[Name]> };

// Mapping over `keyof Json` keeps each field's comment, and takes unions and arrays apart.
type Fields<Json> = { [Name in keyof Json]: FieldValue<Json[Name], Name> };

export type Primitive = string | number | bigint | boolean | null | undefined;
type Time = Date | TemporalInstant;
export type NotFields = Primitive | Time | readonly unknown[] | FileInput | Advice<string>;

// The first case is for `unknown`, which without `strictNullChecks` extends too much to test for.
export type FieldValue<Value, Name> = Primitive extends Value
  ? Value
  : Other<Value> | Objects<Exclude<Value, NotFields>> | Bits<Value, Name>;

type Other<Value> = Value extends FileInput
  ? Value | Advice<"a file is a File, or { name, data } with its bytes, Blob or stream as data">
  : Value extends readonly (infer Item)[]
    ? readonly FieldValue<Item, number>[]
    : Extract<Value, NotFields>;

// A union stays whole, because one builder's `toJSON()` may return several of its members.
type Objects<Json> = [Json] extends [never] ? never : WithBuilders<Json>;

/** discord.js's bit fields give a string for permissions, and a number for flags. */
type Bits<Value, Name> = bigint extends Value
  ? Builder<Extract<Value, string>>
  : Name extends "flags"
    ? Builder<Extract<Value, number>>
    : never;
