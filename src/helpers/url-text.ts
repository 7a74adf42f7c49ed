export function isSafeSegment(text: string): boolean {
  return !/^\.{0,2}$|[/\\]/.test(text);
}

/** Half of a surrogate pair, as slicing a string can leave, has no UTF-8 form. */
export function encodeText(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}

/** Text that is not valid percent-encoding is taken as it is. */
export function decodeText(text: string): string {
  try {
    return text.includes("%") ? decodeURIComponent(text) : text;
  } catch {
    return text;
  }
}
