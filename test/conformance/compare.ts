import { Findings } from "./findings.ts";
import type { Member, Variant } from "./variants.ts";

const DISCRIMINANTS = ["type", "trigger_type", "entity_type", "field_type"];

/** Walks two types side by side. A place is named after our nearest named type. */
export class Comparison {
  readonly findings = new Findings();
  readonly #seen = new Set<string>();
  readonly #ids = new Map<object | undefined, number>();

  /** `side` starts each place: whether the type is `sent` or `read` decides what a difference costs. */
  compare(side: string, place: string, ours: Variant[], theirs: Variant[], values = true): void {
    const record = (aspect: string, ...how: (string | false)[]) =>
      this.findings.record(aspect, `${side} ${place}`, ...how);
    const [ourKinds, theirKinds] = [kindsOf(ours), kindsOf(theirs)];
    record("kind", ourKinds !== theirKinds && `ours is ${ourKinds}, theirs is ${theirKinds}`);
    if (ourKinds === "unknown" || theirKinds === "unknown") return;
    record("nullability", oneSided("nullable", has(ours, "null"), has(theirs, "null")));
    if (values) this.#compareValues(side, place, ours, theirs);

    for (const kind of ["array", "map"] as const) {
      if (!has(ours, kind) || !has(theirs, kind)) continue;
      this.compare(side, `${place}[]`, itemsOf(ours, kind), itemsOf(theirs, kind));
    }
    const [ourObjects, theirObjects] = [only(ours, "object"), only(theirs, "object")];
    if (ourObjects.length > 0 && theirObjects.length > 0) {
      this.#compareUnions(side, place, ourObjects, theirObjects);
    }
  }

  #compareValues(side: string, place: string, ours: Variant[], theirs: Variant[]): void {
    const [ourValues, theirValues] = [valuesOf(ours), valuesOf(theirs)];
    if (ourValues.length === 0 || theirValues.length === 0) return;
    const lacking = (who: string, values: unknown[], others: unknown[]) => {
      const extra = values.filter((value) => !others.includes(value));
      return extra.length > 0 && `only ${who} has ${extra.join(", ")}`;
    };
    const [name, ...otherNames] = new Set(ours.filter(isLiteral).map((variant) => variant.name));
    this.findings.record(
      "enum values",
      `${side} ${name && otherNames.length === 0 ? name : place}`,
      lacking("ours", ourValues, theirValues),
      lacking("theirs", theirValues, ourValues),
    );
  }

  /** Pairs members by their discriminant where they have one, and merges them where they do not. */
  #compareUnions(side: string, place: string, ours: Variant[], theirs: Variant[]): void {
    const ids = [ours, theirs].map((all) => all.map((variant) => this.#idOf(variant)).join());
    const key = `${side} ${ids.join("/")}`;
    if (this.#seen.has(key)) return;
    this.#seen.add(key);

    const tags = (objects: Variant[], field: string) =>
      objects.flatMap((object) => object.fields!().get(field)?.variants ?? []);
    const isTagged = (field: string) =>
      [...ours, ...theirs].every((object) => tags([object], field).some(isLiteral));
    const tag = ours.length + theirs.length > 2 ? DISCRIMINANTS.find(isTagged) : undefined;
    const name = (ours.length === 1 && ours[0].name) || place;
    if (!tag) return this.#compareFields(side, name, ours, theirs);

    this.#compareValues(side, `${name}.${tag}`, tags(ours, tag), tags(theirs, tag));
    const overlapping = (objects: Variant[], other: Variant) =>
      objects.filter((object) =>
        valuesOf(tags([object], tag)).some((value) => valuesOf(tags([other], tag)).includes(value)),
      );
    for (const object of ours) {
      const alike = overlapping(ours, object);
      const matches = overlapping(theirs, object);
      if (matches.length > 0)
        this.#compareFields(side, alike[0].name ?? place, alike, matches, tag);
    }
  }

  #compareFields(side: string, owner: string, ours: Variant[], theirs: Variant[], tag?: string) {
    const [ourFields, theirFields] = [merged(ours), merged(theirs)];
    for (const key of new Set([...ourFields.keys(), ...theirFields.keys()])) {
      const [our, their] = [ourFields.get(key), theirFields.get(key)];
      const place = `${side} ${owner}.${key}`;
      this.findings.record("presence", place, oneSided("present", !!our, !!their));
      if (!our || !their) continue;
      this.findings.record(
        "optionality",
        place,
        oneSided("optional", our.optional, their.optional),
      );
      this.compare(side, `${owner}.${key}`, our.variants, their.variants, key !== tag);
    }
  }

  #idOf({ identity }: Variant): number {
    if (!this.#ids.has(identity)) this.#ids.set(identity, this.#ids.size);
    return this.#ids.get(identity)!;
  }
}

/** A field of a union is optional unless every member requires it. */
function merged(objects: Variant[]): Map<string, Member> {
  const all = objects.map((object) => object.fields!());
  return new Map(
    all
      .flatMap((fields) => [...fields.keys()])
      .map((key) => [
        key,
        {
          optional: all.some((fields) => fields.get(key)?.optional ?? true),
          variants: all.flatMap((fields) => fields.get(key)?.variants ?? []),
        },
      ]),
  );
}

const isLiteral = (variant: Variant) => variant.value !== undefined;
const has = (variants: Variant[], kind: string) => variants.some((each) => each.kind === kind);
const only = (variants: Variant[], kind: string) => [
  ...new Map(
    variants.filter((each) => each.kind === kind).map((each) => [each.identity ?? each, each]),
  ).values(),
];
const itemsOf = (variants: Variant[], kind: string) =>
  only(variants, kind).flatMap((each) => each.items!());
const oneSided = (what: string, ours: boolean, theirs: boolean) =>
  ours !== theirs && `${what} only in ${ours ? "ours" : "theirs"}`;

function valuesOf(variants: Variant[]) {
  const values = new Set(variants.filter(isLiteral).map((variant) => variant.value));
  return [...values].sort((a, b) => String(a).localeCompare(String(b), "en", { numeric: true }));
}

/** A map and an object are one kind in JSON. */
function kindsOf(variants: Variant[]): string {
  if (variants.length === 0) return "never";
  if (has(variants, "unknown")) return "unknown";
  const kinds = variants.map(({ kind }) => (kind === "map" ? "object" : kind));
  return [...new Set(kinds.filter((kind) => kind !== "null"))].sort().join(" or ") || "null";
}
