import type { EnumMember, Field, Shape } from "../../../src/route-index/schemas.ts";
import { pascalCase } from "../../../src/route-index/words.ts";
import { bare, contentOf, LINK, type Row } from "./content.ts";
import { subjectOf, subsections, tableUnder, type Links } from "./links.ts";
import { readType, unionOf, UNKNOWN, withBounds } from "./notation.ts";
import type { Page, Section } from "./pages.ts";
import { staleEntry, type StaleEntry, type Settings } from "./settings.ts";

/** One route's view of the types: those that exist already, and those that it adds. */
export interface Scope {
  specTypes: Record<string, Shape>;
  added: Record<string, Shape>;
}

/** Rows from the settings, and their place there. */
export interface Overlay {
  rows: Record<string, string> | undefined;
  path: string;
}

const CONDITIONAL_NOTE = /^\^(\d+)\^.*\b(?:only|not) (?:included|present|available|returned)\b/i;

/** Turns tables into shapes, naming each structure and enum the first time that a link reaches it. */
export class Tables {
  /** The settings' entries that had an effect, as `reuse.Guild`. */
  readonly used = new Set<string>();
  readonly #named = new Map<string, string>();
  readonly #taken = new Set<string>();
  readonly #links: Links;
  readonly #settings: Settings;
  readonly #report: (problem: StaleEntry) => void;

  constructor(links: Links, settings: Settings, report: (problem: StaleEntry) => void) {
    this.#links = links;
    this.#settings = settings;
    this.#report = report;
  }

  /** Reads a type written on `page`. One from the settings gives its `path`, and may name spec types. */
  type(notation: string, page: Page, scope: Scope, path?: string): Shape {
    const unresolved = (what: string): Shape => {
      if (path) this.#report(staleEntry(path, `there is no type ${what}`));
      return { ...UNKNOWN };
    };
    return readType(notation, {
      link: (address, partial) => {
        const section = this.#links.follow(address, page);
        return (section && this.#linked(section, partial, scope)) ?? unresolved(address);
      },
      word: (word) => {
        if (word === "any") return { ...UNKNOWN };
        const exists = path && Object.hasOwn(scope.specTypes, word);
        return exists ? { kind: "ref", name: word } : unresolved(word);
      },
    });
  }

  /** The fields of `table`, if there is one, with the overlay's over them. Enums in them are `open` or not. */
  object(
    table: Section | undefined,
    page: Page,
    scope: Scope,
    open: boolean,
    overlay: Overlay,
  ): Shape {
    const { rows, paragraphs } = table ? contentOf(table) : { rows: [], paragraphs: [] };
    const conditional = paragraphs.flatMap((note) => CONDITIONAL_NOTE.exec(note)?.[1] ?? []);
    const replacing = new Map(
      Object.entries(overlay.rows ?? {}).map(([field, type]) => [
        fieldName(field),
        { field, type },
      ]),
    );

    const fields = new Map<string, Field>();
    for (const { name = "", field = name, type = "", description = "" } of rows) {
      const key = fieldName(field);
      if (!/^\w+$/.test(key)) continue;
      const replacement = replacing.get(key);
      if (replacement) {
        // A row whose description has a link may be replaced only to drop that link.
        const isSame = replacement.field === bare(field) && replacement.type === type;
        if (isSame && description.search(LINK) === -1) {
          this.#report(staleEntry(overlay.path, `the page now says the same of ${key}`));
        }
        continue;
      }
      const written = this.type(bare(type), page, scope);
      const shape = withBounds(this.#refine(written, description, page, scope, open), description);
      const optional =
        bare(field).endsWith("?") || conditional.some((note) => field.includes(`^${note}^`));
      // A field listed twice has either type.
      const { optional: _, ...earlier } = fields.get(key) ?? (shape as Field);
      fields.set(key, { ...unionOf([earlier, shape]), ...(optional && { optional }) });
    }
    for (const [key, { field, type }] of replacing) {
      const shape = this.type(type, page, scope, overlay.path);
      fields.set(key, { ...shape, ...(field.endsWith("?") && { optional: true }) });
    }
    return { kind: "object", fields: Object.fromEntries(fields) };
  }

  /** Names a shape. The name is taken before `build` runs, as a structure may hold itself. */
  define(key: string, wanted: string, scope: Scope, build: () => Shape): Shape & { kind: "ref" } {
    let name = this.#named.get(key);
    if (!name) {
      const isTaken = (candidate: string): boolean =>
        this.#taken.has(candidate) || Object.hasOwn(scope.specTypes, candidate);
      name = isTaken(wanted) ? `Unofficial${wanted}` : wanted;
      for (let count = 2; isTaken(name); count++) name = `Unofficial${wanted}${count}`;
      this.#named.set(key, name);
      this.#taken.add(name);
      scope.added[name] = build();
    }
    return { kind: "ref", name };
  }

  #linked(section: Section, partial: boolean, scope: Scope): Shape | undefined {
    const subject = `${partial ? "Partial " : ""}${subjectOf(section)}`;
    const reused = this.#reused(subject, section.page, scope);
    if (reused) return reused;

    const ownTable = partial && subsections(section).find((sub) => subjectOf(sub) === subject);
    const table = ownTable || tableUnder(section);
    if (!table) return undefined;
    const { rows } = contentOf(table);
    if (!rows.some((row) => row.type && (row.field ?? row.name)))
      return this.#enum(table, scope, true);

    const loosened = partial && !ownTable;
    const key = `${table.place}${loosened ? " partial" : ""}`;
    return this.define(key, this.#nameFor(subject), scope, () => {
      const correction = this.#entry("structures", subject);
      const path = `structures.${subject}`;
      const shape = this.object(table, table.page, scope, true, { rows: correction?.fields, path });
      if (loosened && shape.kind === "object") {
        for (const field of Object.values(shape.fields)) field.optional = true;
      }
      return correction?.or
        ? unionOf([this.type(correction.or, table.page, scope, path), shape])
        : shape;
    });
  }

  /** The Type cell of an enum or of flags says only `integer` or `string`; the description links the table. */
  #refine(shape: Shape, description: string, page: Page, scope: Scope, open: boolean): Shape {
    if (shape.kind === "array") {
      return { ...shape, items: this.#refine(shape.items, description, page, scope, open) };
    }
    if (shape.kind !== "integer" && (shape.kind !== "string" || shape.format)) return shape;
    const address = [...description.matchAll(LINK)][0]?.[1];
    const section = address ? this.#links.follow(address, page) : undefined;
    if (!section) return shape;

    const nullable = shape.nullable && { nullable: shape.nullable };
    const [name, constants] =
      Object.entries(this.#settings.constants).find(
        ([, { table }]) => table && this.#links.follow(table) === section,
      ) ?? [];
    if (name && constants?.kind === "flags") {
      return shape.kind === "integer" ? { kind: "flags", of: name, ...nullable } : shape;
    }
    if (name) return shape.kind === "string" ? { ...shape, format: "permissions" } : shape;

    const valueType = shape.kind === "integer" ? "number" : "string";
    const members = enumMembers(contentOf(section).rows);
    if (members.length === 0 || members.some(({ value }) => typeof value !== valueType))
      return shape;
    return { ...(this.#enum(section, scope, open) ?? shape), ...nullable };
  }

  #enum(section: Section, scope: Scope, open: boolean): Shape | undefined {
    const members = enumMembers(contentOf(section).rows);
    if (members.length === 0) return undefined;
    const subject = subjectOf(section);
    const shape =
      this.#reused(subject, section.page, scope) ??
      this.define(section.place, this.#nameFor(subject), scope, () => ({ kind: "enum", members }));
    return shape.kind === "ref" && open ? { ...shape, open } : shape;
  }

  #reused(subject: string, page: Page, scope: Scope): Shape | undefined {
    const notation = this.#entry("reuse", subject);
    return notation === undefined
      ? undefined
      : this.type(notation, page, scope, `reuse.${subject}`);
  }

  #nameFor(subject: string): string {
    return this.#entry("rename", subject) ?? pascalCase(subject);
  }

  #entry<Part extends "reuse" | "rename" | "structures">(
    part: Part,
    subject: string,
  ): Settings[Part][string] | undefined {
    if (!Object.hasOwn(this.#settings[part], subject)) return undefined;
    this.used.add(`${part}.${subject}`);
    return this.#settings[part][subject] as Settings[Part][string];
  }
}

function fieldName(cell: string): string {
  return bare(cell).replace(/\?$/, "");
}

/** Nothing, unless every row has a plain value: a table of bits or of fields is no enum. */
function enumMembers(rows: Row[]): EnumMember[] {
  const members = rows.map(({ locale = "", value = locale, name }) => {
    const text = bare(value);
    return {
      name: name && /^\w+$/.test(bare(name)) ? bare(name) : text,
      value: /^-?\d+$/.test(text) ? Number(text) : text,
    };
  });
  return members.every(({ value }) => /^[\w.:/-]+$/.test(String(value))) ? members : [];
}
