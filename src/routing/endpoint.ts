import type { Model } from "../limiter/core/protocol/protocol.ts";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
export type AuthKind = "bot" | "oauth2" | "none";

/** What the index says of one route. Every generated function carries its own as `.route`. */
export interface Route {
  readonly method: Method;
  /** The template, as in `/channels/{channel_id}`. */
  readonly path: string;
  /** The parameter whose every value has a counter of its own, or two joined by `+`. */
  readonly major?: string | undefined;
  /** Routes of one family share a counter. */
  readonly family?: string | undefined;
  /** False where the global limit does not apply. */
  readonly global: boolean;
  readonly model: Model;
  readonly auth: readonly AuthKind[];
  /** On a second function for one route: the name of the first, as in `webhooks.execute`. */
  readonly aliasOf?: string | undefined;
}

/** How `.all()` walks a list. */
export interface Paging {
  /** The query parameters that move through the list. The first is the default direction. */
  readonly by: readonly ("before" | "after" | "offset")[];
  /** The largest page. */
  readonly size: number;
  /** The field of the answer that holds the items. Left out when the answer is the array. */
  readonly items?: string;
  /** The dotted path to an item's cursor, as in `user.id`. Default `id`. */
  readonly cursor?: string;
  /** The field of the answer that says whether more follow (`has_more`), or how many exist. */
  readonly more?: string;
  /** The field of the answer that counts the whole list. */
  readonly total?: string;
  /** With one of these values in the query's `option`, the list is in the order of this time. */
  readonly byTime?: {
    readonly option: string;
    readonly values: readonly string[];
    readonly cursor: string;
  };
  /** The largest offset that Discord accepts. */
  readonly maxOffset?: number;
  /** Fields that each item gains: the member of the answer's `list` whose id is the item's `by`. */
  readonly lookups?: Readonly<Record<string, { readonly list: string; readonly by: string }>>;
}

/** One lane that a write is in. Writes in one lane keep the order of their calls. */
export interface LaneRule {
  /** A name in which `{0}` stands for the path's first parameter, or `own` for the usual lane. */
  readonly lane: string;
  /** Calls that share the lane go together, and keep their order only with its other calls. */
  readonly shared?: true;
  /** Calls keep their order whichever token they are made with. */
  readonly everyIdentity?: true;
  /** A call lets later ones by once it has waited 3 s, or else once it waits out a hidden limit. */
  readonly holds?: "briefly" | "unless_paused";
  /**
   * One lane for each value of `{each}`: the names of the body's `fields`, the ids of its `items`,
   * or else the ids in the field at this dotted path.
   */
  readonly each?: string;
  /** Only if the body has one of these fields, or none of those. */
  readonly when?: readonly string[];
  readonly unless?: readonly string[];
}

/** What the runtime must know to put a call on the wire. Most routes need none of it. */
export interface RequestSpec {
  /**
   * Path parameters that break the naming rule: `*_id` is a snowflake, `*token` a secret,
   * `emoji*` an emoji, and anything else text.
   */
  readonly params?: Readonly<Record<string, "snowflake" | "text">>;
  /** `form` sends the body URL-encoded; `object` sends `{}` when the caller gives none. */
  readonly body?: "form" | "object";
  /** Constant body fields, such as `grant_type`. They win over the caller's. */
  readonly fields?: Readonly<Record<string, string>>;
  /**
   * The route carries a message, at the top of the body (`true`) or under this field: default
   * `allowed_mentions` goes there.
   */
  readonly message?: true | "data" | "message";
  /**
   * How the body's `files` travel. `attachments`: as `files[n]` beside `payload_json`, listed in
   * the message's `attachments`. Otherwise the body's field `part` holds one file, sent beside
   * `payload_json`, or beside plain form fields when `plain`.
   */
  readonly upload?: "attachments" | { readonly part: string; readonly plain?: true };
  /** Query arrays joined by commas instead of repeating the key. */
  readonly commas?: readonly string[];
  /** `list`: a null answer means `[]`. Otherwise what a body that is not JSON is returned as. */
  readonly result?: "list" | "bytes" | "text";
  /** The route honours `enforce_nonce`. */
  readonly nonce?: true;
  /** Overrides the method's rule (GET, PUT and DELETE are safe to repeat; POST and PATCH are not). */
  readonly idempotent?: boolean;
  /** Discord takes this request only once, and answers any other copy with this error code. */
  readonly alreadyDone?: number;
  /** A name puts the call in a lane apart from other writes to its resource; `false` in none. */
  readonly lane?: string | false;
  /** Replaces the usual lane, which is the path up to its second parameter. */
  readonly order?: readonly LaneRule[];
  /**
   * A limit that the headers hide. `rename`: a body with `name` or `topic` has a limit of its own.
   * `message_age`: the last parameter's age picks the bucket.
   */
  readonly hidden?: "rename" | "message_age";
  /**
   * `edit`: a later edit that sets the same fields can replace it, if both set only `mergeFields`.
   * `typing`: later typing, or a `post`, under its major makes it useless.
   */
  readonly merge?: "edit" | "typing" | "post";
  readonly mergeFields?: readonly string[];
  readonly paging?: Paging;
}

/**
 * What a path parameter holds. A `token` is the call's credential, and a `secret` is text that may
 * be one: neither is ever shown. Only a `filename` may hold a slash.
 */
export type ParamKind = "snowflake" | "token" | "secret" | "emoji" | "filename" | "text";

/** One generated function's facts. */
export interface Endpoint {
  readonly route: Route;
  /** One for each path parameter, in order. */
  readonly kinds: readonly ParamKind[];
  /** A second copy of the request changes nothing more, so it is safe to repeat. */
  readonly idempotent: boolean;
  /** The function promises a result, so knowing that the request took effect is not enough. */
  readonly owesResult: boolean;
  /** The query parameter with which it promises one all the same. */
  readonly resultWith?: string;
  /** The call options that share a name with a field of the body or its items. */
  readonly optionNamesInBody?: readonly string[] | "any";
  /** The call is an interaction's first answer, or a later use of its token. */
  readonly interaction?: "callback" | "followup";
  readonly wire?: RequestSpec;
  /**
   * The permissions that it usually needs, those that it may need, and `^` if the role hierarchy
   * applies, as in `ViewChannel SendMessages,EmbedLinks`. Left out where they are not known.
   */
  readonly needs?: string;
}
