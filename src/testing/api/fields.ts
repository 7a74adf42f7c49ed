// Readers for JSON that may not have been validated. None of them throws.

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function objectsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isFields) : [];
}

export function idsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.map(String) : [];
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** Discord counts code points, so an emoji outside the basic plane is one character. */
export function lengthOf(value: unknown): number {
  const text = textOf(value);
  return text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
}

/** Leaves out the fields that are null or undefined. */
export function present(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null));
}
