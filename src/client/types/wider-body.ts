import type { Builder, Primitive } from "./body-types.ts";
import type { Checked } from "./checked-body.ts";

/**
 * As `Checked`, or else a variable whose type is wider than `Json` but can hold one:
 * discord-api-types has `string` for a data URI. An object written in the call is held to `Json`.
 * Without `& object`, an unknown `Given` would leave that object with no contextual type.
 */
export type WithBuildersOrWider<Json, Given> = true extends IsVariable<Given> & CanHold<Given, Json>
  ? Given & object
  : Checked<Json, Given>;

/** A `const` type parameter makes every field of an object written in the call readonly. */
type IsVariable<Given> =
  Given extends Builder<unknown>
    ? false
    : (<T>() => T extends Readonly<Given> ? 1 : 0) extends <T>() => T extends {
          [Name in keyof Given]: Given[Name];
        }
          ? 1
          : 0
      ? false
      : true;

/** Includes `true` if some value has both types. */
type CanHold<Given, Json> = Given extends Json
  ? true
  : Json extends Primitive
    ? Json extends Given
      ? true
      : false
    : Json extends readonly (infer Item)[]
      ? Given extends readonly (infer GivenItem)[]
        ? CanHold<GivenItem, Item>
        : false
      : Given extends Primitive
        ? false
        : FieldsCanHold<Given, Json>;

type FieldsCanHold<Given, Json> = [keyof Given & keyof Json] extends [never]
  ? false
  : false extends { [Name in keyof Json]-?: FieldCanHold<Given, Json, Name> }[keyof Json]
    ? false
    : true;

type FieldCanHold<Given, Json, Name extends keyof Json> = Name extends keyof Given
  ? true extends CanHold<Present<Given[Name]>, Json[Name]>
    ? true
    : false
  : {} extends Pick<Json, Name>
    ? true
    : false;

/** Two optional fields both hold `undefined`, which says nothing of whether their values agree. */
type Present<Value> = [NonNullable<Value>] extends [never] ? Value : NonNullable<Value>;
