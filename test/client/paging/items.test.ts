import * as fc from "fast-check";
import { expect, test } from "vitest";
import { itemsOf } from "../../../src/client/paging/items.ts";

async function* pagesOf(pages, log) {
  try {
    for (const page of pages) {
      log.push("fetched");
      yield page ?? (await Promise.reject(new Error("broken")));
    }
  } finally {
    log.push("closed");
  }
}

async function* plain(pages) {
  for await (const page of pages) for (const item of page) yield item;
}

async function drive(flatten, pages, steps) {
  const log = [];
  const items = flatten(pagesOf(pages, log));
  const results = [];
  for (const [name, ticks] of steps) {
    results.push(items[name]("given").catch(String));
    for (let left = ticks; left > 0; left--) await Promise.resolve();
  }
  return { results: await Promise.all(results), log };
}

test("items come as from a plain generator, however the requests overlap", async () => {
  const pages = fc.array(fc.option(fc.array(fc.nat(), { maxLength: 5 })), { maxLength: 4 });
  const name = fc.constantFrom(...Array(12).fill("next"), "return", "throw");
  const steps = fc.array(fc.tuple(name, fc.nat(20)), { maxLength: 20, size: "max" });
  await fc.assert(
    fc.asyncProperty(pages, steps, async (...given) => {
      expect(await drive(itemsOf, ...given)).toEqual(await drive(plain, ...given));
    }),
    { seed: 1, numRuns: 500 },
  );
});
