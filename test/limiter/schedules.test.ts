import { expect, test } from "vitest";
import { simulate } from "./simulation.ts";

test("random schedules draw no avoidable 429, keep order, and end every call once", () => {
  for (let seed = 0; seed < 3000; seed++) expect(simulate(seed), `seed ${seed}`).toEqual([]);
});

// Each of these once failed.
test.each([3244, 4446, 7687, 11_266, 19_148])(
  "a 429 that names the known hash confirms it (seed %i)",
  (seed) => {
    expect(simulate(seed)).toEqual([]);
  },
);
