import * as v from "valibot";
import { InputError } from "./input-error.ts";
import { parseJson, readText } from "./json-file.ts";
import { isReservedResource, isReservedVerb } from "./reserved-names.ts";
import { AuthSchema, DocsUrl, ShapeSchema, WireSchema } from "./shape-schema.ts";

export const ANNOTATIONS_VERSION = 1;

const Text = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const Patterns = v.pipe(v.array(Text), v.nonEmpty("must not be empty"));

const RouteKey = v.pipe(
  v.string(),
  v.regex(/^(GET|POST|PUT|PATCH|DELETE) \/\S*$/i, 'must be a route, as in "GET /users/{user_id}"'),
  v.transform((key) => key.replace(/^\w+/, (method) => method.toUpperCase())),
);

export const FunctionName = v.pipe(
  v.string(),
  v.regex(/^[a-z][A-Za-z\d]*\.[a-z][A-Za-z\d]*$/, 'must be resource.verb, as in "channels.get"'),
  v.check((name) => {
    const [resource = "", verb = ""] = name.split(".");
    return !isReservedResource(resource) && !isReservedVerb(verb);
  }, "must not use a name that the client or JavaScript has taken, such as request, close or then"),
);

const TypeName = v.pipe(v.string(), v.regex(/^[A-Z][A-Za-z\d]*$/, "must be a type's name"));
const IdKind = v.pipe(
  v.string(),
  v.regex(/^[a-z_]+(\|[a-z_]+)*$/, 'must be a kind, as in "channel" or "role|user"'),
);

const Alias = v.strictObject({
  function: FunctionName,
  summary: Text,
  docs: v.exactOptional(DocsUrl),
  global: v.exactOptional(v.boolean()),
  /** Path parameters to the names of this function's arguments. */
  rename: v.exactOptional(v.record(v.string(), Text)),
  query: v.exactOptional(v.literal(false)),
  /** The member of a union body that `omit` starts from. */
  body: v.exactOptional(TypeName),
  /** Fields of the route's body that this function lacks. */
  omit: v.exactOptional(Patterns),
  /** Optional fields of the route's result that this function always gets. */
  alwaysGets: v.exactOptional(Patterns),
  alwaysAnswers: v.exactOptional(v.literal(true)),
  wire: v.exactOptional(WireSchema),
});

const RouteAnnotation = v.strictObject({
  function: v.exactOptional(FunctionName),
  summary: v.exactOptional(Text),
  /** For a route that has no heading of its own in Discord's docs. */
  docs: v.exactOptional(DocsUrl),
  /** Adds a route that neither source has. */
  add: v.exactOptional(
    v.strictObject({
      name: Text,
      source: v.picklist(["discord", "userdoccers"]),
      auth: AuthSchema,
    }),
  ),
  /** For a route that Discord's docs have and its spec lacks. Userdoccers still gives the types. */
  source: v.exactOptional(v.literal("discord")),
  global: v.exactOptional(v.boolean()),
  model: v.exactOptional(
    v.picklist(["token_bucket", "fixed_window", "single", "global_only", "unknown"]),
  ),
  family: v.exactOptional(Text),
  notes: v.exactOptional(v.array(Text)),
  status: v.exactOptional(v.strictObject({ kind: v.picklist(["deprecated", "gone"]), note: Text })),
  /** The types of path parameters, where the source gives none and the name misleads. */
  params: v.exactOptional(v.record(v.string(), ShapeSchema)),
  resultOptional: v.exactOptional(v.strictObject({ unless: Text })),
  wire: v.exactOptional(WireSchema),
  aliases: v.exactOptional(v.array(Alias)),
});

/** Explains why the probe leaves out a class of routes. The first rule that fits applies. */
const LeftOut = v.strictObject({
  /** `METHOD /path`, where `*` stands for anything. Left out, any route fits. */
  routes: v.exactOptional(Patterns),
  withoutBotToken: v.exactOptional(v.literal(true)),
  coverage: v.picklist(["gated", "needs_interaction", "not_exercised", "out_of_scope"]),
  note: Text,
});

/** `routes/annotations.json`: what no source says. */
export const AnnotationsSchema = v.strictObject({
  version: v.literal(ANNOTATIONS_VERSION),
  routes: v.record(RouteKey, RouteAnnotation),
  leftOut: v.optional(v.array(LeftOut), []),
  /**
   * An id's kind, to the `field` and `Type.field` patterns that hold it. `any` means no kind.
   * Where several fit, `Type.field` wins, and then the longer.
   */
  ids: v.optional(v.record(IdKind, Patterns), {}),
  /** For a type whose `id` follows its `type`: each value of `type`, to the kind. */
  idsByType: v.optional(v.record(TypeName, v.record(v.string(), IdKind)), {}),
  /** Names for the unions that the spec writes out each time, with their members. */
  unions: v.optional(v.record(TypeName, v.array(TypeName)), {}),
});

export type Annotations = v.InferOutput<typeof AnnotationsSchema>;
export type RouteAnnotation = v.InferOutput<typeof RouteAnnotation>;
export type AliasAnnotation = v.InferOutput<typeof Alias>;

/** Reads a file that people edit. The error lists every fault, each with its place. */
export function readEdited<Schema extends v.GenericSchema>(
  file: string,
  schema: Schema,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, parseJson(readText(file), file));
  if (result.success) return result.output;
  const faults = result.issues.map((issue) => {
    const place = issue.path?.map(({ key }) => String(key)).join(" > ") ?? "the top level";
    return `${file}: ${place}: ${causeOf(issue)}`;
  });
  throw new InputError(faults.join("\n"));
}

function causeOf({ type, expected, input, message }: v.BaseIssue<unknown>): string {
  if (type === "strict_object" && expected === "never") return "no such setting";
  return input === undefined && type.endsWith("object") ? "is missing" : message;
}

export function readAnnotations(file: string): Annotations {
  return readEdited(file, AnnotationsSchema);
}
