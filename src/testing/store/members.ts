import { fieldsOf, textOf } from "../api/fields.ts";
import type { Row, Store } from "./store.ts";

/** The members whose username or nickname starts with this text, in any case. */
export function membersNamed(store: Store, guildId: string, start: string, limit: number): Row[] {
  const prefix = start.toLowerCase();
  // A member is listed under a username and a nickname, and so may be read twice.
  const rows = store.list("member", `${guildId} names`, { from: prefix, count: 2 * limit });
  const found = [...new Set(rows)].filter(({ value }) =>
    [fieldsOf(value.user).username, value.nick].some((name) =>
      textOf(name).toLowerCase().startsWith(prefix),
    ),
  );
  return found.slice(0, limit);
}
