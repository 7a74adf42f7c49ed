import type { HeaderList } from "./transport.ts";

const LOWER_CASE_BIT = 0x20;

/** Headers as undici's parser left them. A call reads six of Discord's two dozen, so none is decoded ahead. */
export class RawHeaders implements HeaderList {
  /** Names and values in turn. */
  readonly #raw: readonly Buffer[];

  constructor(raw: readonly Buffer[]) {
    this.#raw = raw;
  }

  get(name: string): string | null {
    const raw = this.#raw;
    for (let at = 0; at < raw.length; at += 2) {
      if (spells(raw[at] as Buffer, name)) return (raw[at + 1] as Buffer).toString("latin1");
    }
    return null;
  }

  forEach(visit: (value: string, name: string) => void): void {
    const texts = this.#raw.map((bytes) => bytes.toString("latin1"));
    for (let at = 0; at < texts.length; at += 2) {
      visit(texts[at + 1] as string, (texts[at] as string).toLowerCase());
    }
  }
}

function spells(bytes: Buffer, name: string): boolean {
  if (bytes.length !== name.length) return false;
  for (let at = name.length - 1; at >= 0; at--) {
    if (((bytes[at] as number) | LOWER_CASE_BIT) !== name.charCodeAt(at)) return false;
  }
  return true;
}
