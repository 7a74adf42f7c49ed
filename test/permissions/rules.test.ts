// For each rule of each route, the fake refuses a call without what the rule needs, and takes the
// same call with it. The calls and the guilds are made from the rules.
import { Permission } from "routecord";
import { explainDenial } from "routecord/permissions";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { Store } from "../../src/testing/store/store.ts";
import { caseFor, operations, startFakeAndBot } from "./cases.ts";

let fake, bot;
beforeAll(async () => ({ fake, bot } = await startFakeAndBot()));
afterAll(() => Promise.all([bot.close(), fake.close()]));

const EVERYTHING =
  Object.values(Permission).reduce((all, bit) => all | bit) & ~Permission.Administrator;
const bitsOf = (names) => names.reduce((bits, name) => bits | Permission[name], 0n);

/** How the call ends in a new guild, where the bot has these permissions. */
async function outcome(operation, rule, botPermissions, { breaksCheck = false } = {}) {
  fake.reset();
  const call = await caseFor({ fake, bot, operation, rule, botPermissions, breaksCheck });
  using put = vi.spyOn(Store.prototype, "put");
  using remove = vi.spyOn(Store.prototype, "delete");
  try {
    return { result: await call() };
  } catch (error) {
    if (error.status !== 403) throw error;
    expect(put.mock.calls.filter(([row]) => !row.madeUp)).toEqual([]);
    expect(remove).not.toHaveBeenCalled();
    return { code: error.code, denial: await explainDenial(bot, error) };
  }
}

const itemsOf = ({ result }) => result.items ?? result;

for (const operation of operations) {
  const { rules } = operation.permissions;
  if (rules.length === 0) continue;
  const named = rules.flatMap(({ needs = [], or = [] }) => [...needs, ...or.flat()]);

  describe(operation.name, () => {
    for (const rule of rules) {
      const { needs, or = [], check, code, otherwise, ...terms } = rule;
      const when = Object.keys(terms).length > 0 ? ` ${JSON.stringify(terms)}` : "";

      for (const name of needs ?? []) {
        test(`needs ${name}${when}`, async () => {
          const lacking = EVERYTHING & ~bitsOf([name, ...or.flat()]);
          const without = await outcome(operation, rule, lacking);
          if (otherwise) {
            expect(itemsOf(without)).toEqual([]);
          } else {
            expect(without.code).toBe(code ?? 50013);
            expect(without.denial).toMatchObject({ known: true, missing: [name] });
          }
          for (const set of [[name], ...or]) {
            const granted = await outcome(operation, rule, lacking | bitsOf(set));
            expect(granted).toHaveProperty("result");
            if (otherwise) expect(itemsOf(granted)).toHaveLength(1);
          }
        });
      }

      if (!check) continue;
      test(`checks ${check}${when}`, async () => {
        const held = EVERYTHING & ~Permission.Stream;
        const broken = await outcome(operation, rule, held, { breaksCheck: true });
        if (otherwise) {
          expect(broken.result.failed_users).toHaveLength(1);
          expect(broken.result.banned_users).toHaveLength(1);
        } else {
          expect(broken).toMatchObject({ code: code ?? 50013, denial: { known: true } });
        }
        expect(await outcome(operation, rule, held)).toHaveProperty("result");
      });
    }

    test("needs nothing that its rules do not name", async () => {
      // Each of these is a prerequisite of others.
      const least = bitsOf([...named, "ViewChannel", "Connect", "SendMessages"]);
      const plain = least & ~Permission.Administrator;
      const always = rules.some(
        ({ needs, when, feature }) => needs?.[0] === "Administrator" && !when && !feature,
      );
      expect(await outcome(operation, {}, always ? least : plain)).toHaveProperty("result");
    });
  });
}
