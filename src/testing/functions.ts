import type { CallOptions } from "../client/calls/options.ts";
import type { PlainBody } from "../client/types/body-types.ts";
import type { Timestamp } from "../helpers/timestamp.ts";
import type { createClient } from "../index.ts";
import type { Method } from "../routing/endpoint.ts";
import type { Call } from "./api/call.ts";

type Client = ReturnType<typeof createClient>;

type Verbs<Resource> = {
  [Verb in keyof Resource]: Resource[Verb] extends { route: unknown } ? Verb : never;
}[keyof Resource];

/** The name of one of the SDK's functions, as in `messages.create`. */
export type FunctionName = {
  [Resource in keyof Client]: `${Resource & string}.${Verbs<Client[Resource]> & string}`;
}[keyof Client];

/** A function's name, or a route such as `POST /channels/{channel_id}/messages`. */
export type Target = FunctionName | `${Method} /${string}`;

type FunctionOf<Name> = Name extends `${infer Resource extends keyof Client & string}.${infer Verb}`
  ? Client[Resource][Verb & keyof Client[Resource]]
  : never;

type Placeholders<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | Placeholders<Rest>
  : never;

/** The last argument is always the options; the one before is the body, unless it is in the path. */
type BodyOf<Args> = Args extends [...unknown[], infer Body, unknown]
  ? NonNullable<Body> extends string | number | bigint
    ? undefined
    : WithoutFiles<NonNullable<PlainBody<NonNullable<Body>>>>
  : undefined;

type WithoutFiles<Body> = "files" extends keyof Body ? Omit<Body, "files"> : Body;

type QueryOf<Args> = Args extends [...unknown[], infer Options]
  ? Omit<NonNullable<Options>, keyof CallOptions>
  : never;

/** A call to `Name`, with that function's own types. */
export type CallTo<Name extends Target> = Name extends FunctionName
  ? FunctionOf<Name> extends { (...args: infer Args): unknown; route: { path: infer Path } }
    ? Call<Record<Placeholders<Path>, string>, QueryOf<Required<Args>>, BodyOf<Required<Args>>>
    : never
  : Call;

export type ResultOf<Name extends FunctionName> =
  FunctionOf<Name> extends (...args: never) => Promise<infer Result> ? Result : never;

type TimeField =
  "expiry" | "expires" | `${string}timestamp` | `${string}_${"at" | "since" | "time" | "until"}`;

type TimeFor<Key, Value> = Key extends TimeField
  ? string extends Value
    ? Timestamp
    : never
  : never;

/** Any field may be left out, at any depth, a time may be a `Date` or an instant, and bits a bigint. */
export type Sketch<Value> = Value extends string | number | boolean | Uint8Array | null | undefined
  ? Value
  : Value extends readonly (infer Item)[]
    ? readonly Sketch<Item>[]
    : {
        [Key in keyof Value]?:
          Sketch<Value[Key]> | TimeFor<Key, Value[Key]> | BitsFor<Key> | undefined;
      };

type BitsFor<Key> = Key extends "permissions" | "allow" | "deny" ? bigint : never;

type Reply<Name> =
  (Name extends FunctionName ? Sketch<ResultOf<Name>> : unknown) | Response | null | void;

// oxlint-disable-next-line typescript/no-explicit-any
type AnyBody = any;

/** Nothing is known of the body of a route that is named by its path, so a handler may read it freely. */
type HandledCall<Name extends Target> = Name extends FunctionName
  ? CallTo<Name>
  : Call<Call["params"], Call["query"], AnyBody>;

/**
 * Returns part of the result, and the rest is filled in; or `null` for a 204; or a `Response`,
 * which is sent as it is; or nothing, to let the fake answer as it would have.
 */
export type Handler<Name extends Target> = Name extends unknown
  ? (call: HandledCall<Name>) => Reply<Name> | Promise<Reply<Name>>
  : never;

export type Message = ResultOf<"messages.get">;
export type Member = ResultOf<"members.get">;
export type Role = ResultOf<"roles.get">;
export type GuildChannel = ResultOf<"channels.create">;
