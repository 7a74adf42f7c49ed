/** Small enough that an insert moves little memory, however large the set grows. */
const BLOCK = 512;

/** Strings in order, held in blocks. */
export class SortedSet {
  size = 0;
  readonly #blocks: string[][] = [[]];

  add(entry: string): void {
    const [number, at] = this.#locate(entry);
    const block = this.#blocks[number]!;
    if (block[at] === entry) return;
    block.splice(at, 0, entry);
    this.size++;
    if (block.length > BLOCK) this.#blocks.splice(number + 1, 0, block.splice(BLOCK / 2));
  }

  delete(entry: string): void {
    const [number, at] = this.#locate(entry);
    const block = this.#blocks[number]!;
    if (block[at] !== entry) return;
    block.splice(at, 1);
    this.size--;
    if (block.length === 0 && this.#blocks.length > 1) this.#blocks.splice(number, 1);
  }

  /** Up to `count` entries from `bound` on, in rising order. */
  from(bound: string, count: number): string[] {
    const found: string[] = [];
    let [number, at] = this.#locate(bound);
    for (; number < this.#blocks.length && found.length < count; number++, at = 0) {
      found.push(...this.#blocks[number]!.slice(at, at + count - found.length));
    }
    return found;
  }

  /** Up to `count` entries below `bound`, in falling order. */
  below(bound: string, count: number): string[] {
    const found: string[] = [];
    let [number, at] = this.#locate(bound);
    for (; number >= 0 && found.length < count; at = this.#blocks[--number]?.length ?? 0) {
      const start = Math.max(0, at - (count - found.length));
      found.push(...this.#blocks[number]!.slice(start, at).reverse());
    }
    return found;
  }

  /** The block in which `entry` belongs, and its place there. */
  #locate(entry: string): [block: number, at: number] {
    const blocks = this.#blocks;
    const number = countWhile(blocks.length - 1, (n) => blocks[n]!.at(-1)! < entry);
    const block = blocks[number]!;
    return [number, countWhile(block.length, (n) => block[n]! < entry)];
  }
}

/** A binary search for the first position, up to `length`, at which `holds` is false. */
function countWhile(length: number, holds: (position: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
