import type { HeaderList } from "../http/transport.ts";

/**
 * Works as `Headers` does. Filling a real one costs a tenth of a call's CPU, and for most calls
 * discord.js reads only the content type, so it is filled when anything else is asked of it.
 */
export class LazyHeaders implements Headers {
  readonly #list: HeaderList;
  #filled: Headers | undefined;

  constructor(list: HeaderList) {
    this.#list = list;
  }

  get #headers(): Headers {
    if (this.#filled) return this.#filled;
    const headers = new Headers();
    this.#list.forEach((value, name) => headers.append(name, value));
    return (this.#filled = headers);
  }

  get(name: string): string | null {
    const isType = !this.#filled && name.toLowerCase() === "content-type";
    return isType ? this.#list.get("content-type") : this.#headers.get(name);
  }

  has(name: string): boolean {
    return this.#headers.has(name);
  }

  set(name: string, value: string): void {
    this.#headers.set(name, value);
  }

  append(name: string, value: string): void {
    this.#headers.append(name, value);
  }

  delete(name: string): void {
    this.#headers.delete(name);
  }

  getSetCookie(): string[] {
    return this.#headers.getSetCookie();
  }

  forEach(...args: Parameters<Headers["forEach"]>): void {
    this.#headers.forEach(...args);
  }

  keys(): ReturnType<Headers["keys"]> {
    return this.#headers.keys();
  }

  values(): ReturnType<Headers["values"]> {
    return this.#headers.values();
  }

  entries(): ReturnType<Headers["entries"]> {
    return this.#headers.entries();
  }

  [Symbol.iterator](): ReturnType<Headers["entries"]> {
    return this.#headers.entries();
  }
}
