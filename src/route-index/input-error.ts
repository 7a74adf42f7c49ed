/** A fault in a file that the user gave. The message names the place and the cause. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** Quotes the user's text for a one-line message. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > 120 ? `${text.slice(0, 120)}…` : text;
}
