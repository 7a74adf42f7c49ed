/**
 * A Map for entries that come and go with every call. Once a Map has aged, V8 keeps what was
 * deleted from it alive until a full collection, which triples the cost of the quick ones. A fresh
 * copy now and then keeps it young.
 */
export class ChurnMap<Key, Value> {
  #map = new Map<Key, Value>();
  #deletions = 0;

  get size(): number {
    return this.#map.size;
  }

  get(key: Key): Value | undefined {
    return this.#map.get(key);
  }

  set(key: Key, value: Value): void {
    this.#map.set(key, value);
  }

  delete(key: Key): void {
    this.#map.delete(key);
    if (++this.#deletions < 256 + 4 * this.#map.size) return;
    this.#deletions = 0;
    this.#map = new Map(this.#map);
  }

  /** In the order they were set. */
  values(): Value[] {
    return [...this.#map.values()];
  }
}
