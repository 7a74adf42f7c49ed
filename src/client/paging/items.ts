/**
 * Yields the items of each page in turn. Resuming a generator costs as much as parsing an item, so
 * those of a page that is at hand are given out directly.
 */
export function itemsOf<Item>(pages: AsyncGenerator<Item[]>): AsyncGenerator<Item> {
  let items: Item[] = [];
  let at = 0;
  /** Requests that the generator has yet to answer, which a later one must not pass. */
  let pending = 0;
  const generator: AsyncGenerator<Item> = (async function* () {
    try {
      for await (items of pages) for (at = 0; at < items.length;) yield items[at++]!;
    } finally {
      items = [];
    }
  })();
  for (const name of ["next", "return", "throw"] as const) {
    const resume = generator[name].bind(generator);
    generator[name] = (given?: unknown) => {
      if (name === "next" && pending === 0 && at < items.length)
        return Promise.resolve({ value: items[at++]!, done: false });
      pending++;
      return resume(given).finally(() => pending--);
    };
  }
  return generator;
}
