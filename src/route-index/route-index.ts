import * as v from "valibot";
import type { Model } from "../limiter/core/protocol/protocol.ts";
import type { AuthKind, Method } from "../routing/endpoint.ts";
import { InputError, quote } from "./input-error.ts";
import { parseJson, readText } from "./json-file.ts";
import { operationKey } from "./schemas.ts";
import { snakeCase } from "./words.ts";

/** One route of an index, in bucketmap's format and field order. */
export interface IndexEntry {
  method: Method;
  path: string;
  /** A title, as in `Update channel`. */
  name: string;
  /** `discord`, or `userdoccers` for a route that Discord does not document. */
  source: string;
  auth: AuthKind[];
  /** A parameter of the path, or two joined by `+`. Left out when all calls share a counter. */
  major?: string;
  global: boolean;
  model: Model;
  family?: string;
  coverage: string;
  notes?: string[];
}

const MAX_ROUTES = 20_000;
const MAX_PATH_LENGTH = 500;
const MAX_TEXT_LENGTH = 10_000;

const METHODS: Method[] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const AUTH_KINDS: AuthKind[] = ["bot", "oauth2", "none"];
const MODELS: Model[] = ["token_bucket", "fixed_window", "single", "global_only"];

const LITERAL = /^(?!\.+$)[\w@.~:-]+$/;
const PLACEHOLDER = /^\{[a-z][\w.-]*\}$/i;

const Text = v.pipe(
  v.string("must be a string"),
  v.maxLength(MAX_TEXT_LENGTH, `must be at most ${MAX_TEXT_LENGTH} characters`),
);
const Keyword = v.pipe(Text, v.trim(), v.toLowerCase());

const Path = v.pipe(
  Text,
  v.trim(),
  v.maxLength(MAX_PATH_LENGTH, `must be at most ${MAX_PATH_LENGTH} characters`),
  v.startsWith("/", "must start with /"),
  v.check((path) => !/^\/(api|v\d+)\//.test(path), "must leave out /api and the version"),
  v.check((path) => !path.includes("/:"), "must write a parameter as {name}, not :name"),
  v.check(
    (path) => segmentsOf(path).every((part) => LITERAL.test(part) || PLACEHOLDER.test(part)),
    "must be made of plain segments (ASCII letters, digits and _@.~:-) and whole {parameter} segments",
  ),
  // The runtime tells ids and secrets by their names' endings, so it needs one spelling.
  v.transform((path) => path.replaceAll(/(?<=\{)[^}]+/g, snakeCase)),
  v.check((path) => {
    const names = placeholdersOf(path);
    return new Set(names).size === names.length;
  }, "must not name a parameter twice"),
);

const Entry = v.object(
  {
    method: v.pipe(
      Keyword,
      v.toUpperCase(),
      v.picklist(METHODS, `must be one of ${METHODS.join(", ")}`),
    ),
    path: Path,
    name: v.nullish(Text, ""),
    source: v.nullish(Keyword, "discord"),
    auth: v.nullish(
      v.array(
        v.pipe(Keyword, v.picklist(AUTH_KINDS, `must be one of ${AUTH_KINDS.join(", ")}`)),
        "must be a list",
      ),
      [],
    ),
    major: v.nullish(v.pipe(Text, v.trim()), ""),
    global: v.nullish(v.boolean("must be true or false"), true),
    model: v.fallback(v.pipe(Keyword, v.picklist([...MODELS, "unknown"])), "unknown"),
    family: v.nullish(v.pipe(Text, v.trim()), ""),
    coverage: v.nullish(Keyword, "not_exercised"),
    notes: v.nullish(v.array(Text, "must be a list"), []),
  },
  "is missing",
);

export function segmentsOf(path: string): string[] {
  return path.split("/").slice(1);
}

/** The names of a path's parameters, in order. */
export function placeholdersOf(path: string): string[] {
  return path.match(/(?<=\{)[^}]+/g) ?? [];
}

export function readRouteIndex(file: string): IndexEntry[] {
  return parseRouteIndex(readText(file), file);
}

/** Reads anyone's index. Unknown fields are dropped, and an unknown model reads as `unknown`. */
export function parseRouteIndex(text: string, file: string): IndexEntry[] {
  const list = parseJson(text, file);
  if (!Array.isArray(list)) throw new InputError(`${file}: expected a list of routes`);
  if (list.length === 0) throw new InputError(`${file}: the list has no routes`);
  if (list.length > MAX_ROUTES) {
    throw new InputError(`${file}: ${list.length} routes, over the limit of ${MAX_ROUTES}`);
  }

  const positions = new Map<string, number>();
  return list.map((item: unknown, position) => {
    const entry = readEntry(item, `${file}: entry ${position + 1}`);
    const key = operationKey(entry);
    const first = positions.get(key);
    if (first !== undefined) {
      throw new InputError(
        `${file}: entry ${position + 1} (${entry.method} ${entry.path}): duplicate of entry ${first + 1}`,
      );
    }
    positions.set(key, position);
    return entry;
  });
}

function readEntry(item: unknown, position: string): IndexEntry {
  if (typeof item !== "object" || item === null || Array.isArray(item)) {
    throw new InputError(`${position}: expected an object with a method and a path`);
  }
  const fields = Object.fromEntries(
    Object.entries(item).map(([key, value]): [string, unknown] => [key.toLowerCase(), value]),
  );
  const label = [fields["method"], fields["path"]].filter((part) => typeof part === "string");
  const fault = (cause: string): InputError =>
    new InputError(`${position} (${quote(label.join(" ")).replaceAll(/^"|"$/g, "")}): ${cause}`);

  const result = v.safeParse(Entry, fields, { abortEarly: true });
  if (!result.success) {
    const [issue] = result.issues;
    const shown = typeof issue.input === "object" ? issue.received : quote(issue.input);
    const found = issue.input === undefined ? "" : `, found ${shown}`;
    throw fault(`${v.getDotPath(issue)} ${issue.message}${found}`);
  }

  const { method, path, name, source, auth, major, global, model, family, coverage, notes } =
    result.output;
  const majors = major ? major.split("+").map(snakeCase) : [];
  if (majors.length > 2) throw fault(`major ${quote(major)} joins more than two parameters`);
  if (!majors.every((part) => placeholdersOf(path).includes(part))) {
    throw fault(`major ${quote(major)} is not a parameter of the path`);
  }
  return {
    method,
    path,
    name,
    source,
    auth: auth.length > 0 ? [...new Set(auth)] : ["bot"],
    ...(major && { major: majors.join("+") }),
    global,
    model,
    ...(family && { family }),
    coverage,
    ...(notes.length > 0 && { notes }),
  };
}
