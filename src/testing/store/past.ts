import type { Change } from "./changes.ts";
import { RESOURCES } from "./resources.ts";
import type { Kind, Row, Store } from "./store.ts";

/** The rows, as they are or as they were. A list is read whole, and in any order. */
export interface Rows extends Pick<Store, "botId" | "checksPermissions" | "find"> {
  list(kind: Kind, name: string): Row[];
}

/** The store as it was before these changes. */
export function rowsBefore(store: Store, changes: Change[]): Rows {
  const keyOf = (kind: Kind, ids: readonly string[]): string => `${kind} ${ids.join()}`;
  const old = new Map(changes.map(({ kind, ids, before }) => [keyOf(kind, ids), before]));
  return {
    botId: store.botId,
    checksPermissions: store.checksPermissions,
    find: (kind, ids) =>
      old.has(keyOf(kind, ids)) ? old.get(keyOf(kind, ids)) : store.find(kind, ids),
    list: (kind, name) => [
      ...store.list(kind, name).filter(({ ids }) => !old.has(keyOf(kind, ids))),
      ...old
        .values()
        .filter((row): row is Row => row?.kind === kind)
        .filter((row) => RESOURCES[kind].lists?.(row).some(([list]) => list === name)),
    ],
  };
}
