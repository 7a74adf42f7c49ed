import { fieldsOf, textOf, type Fields } from "../api/fields.ts";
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

/** Each of the user's memberships holds a copy of them, which this renews. */
export function updateUser(store: Store, user: Row, fields: Fields): Row {
  const updated = store.update(user, fields);
  for (const { ids } of store.list("guild", "")) {
    const member = store.find("member", [...ids, ...user.ids]);
    if (member) store.update(member, {});
  }
  return updated;
}
