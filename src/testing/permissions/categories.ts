// A channel whose overwrites are its category's is synced, and follows it (topics/permissions).
import { CHANNEL } from "../api/constants.ts";
import { textOf, type Fields } from "../api/fields.ts";
import type { Context } from "../store/context.ts";
import type { Store } from "../store/store.ts";
import { channelIn } from "./access.ts";

/** A new channel with no overwrites of its own starts synced. Undefined for any other call. */
export function withCategoryOverwrites({ store, route, body }: Context): Fields | undefined {
  if (route.key !== "POST /guilds/{}/channels" || body.permission_overwrites != null) return;
  const category = store.find("channel", [textOf(body.parent_id)])?.value;
  return { ...body, permission_overwrites: category?.permission_overwrites };
}

/** Runs a call, and passes what it did to a category's overwrites on to its synced channels. */
export async function followCategory<Result>(
  { store, params: { channel_id: id = "" } }: Context,
  run: () => Promise<Result>,
): Promise<Result> {
  if (store.find("channel", [id])?.value.type !== CHANNEL.category) return run();
  const before = overwritesText(store, id);
  const result = await run();
  const category = store.find("channel", [id])?.value;
  if (!category || overwritesText(store, id) === before) return result;
  store.changes.action(() => {
    for (const child of store.list("channel", `${id} children`)) {
      if (overwritesText(store, child.ids[0]!) !== before) continue;
      store.update(child, { permission_overwrites: category.permission_overwrites });
    }
  });
  return result;
}

function overwritesText(store: Store, channelId: string): string {
  const overwrites = channelIn(store, channelId)?.permission_overwrites ?? [];
  return overwrites
    .map(({ id, allow, deny }) => `${id} ${allow} ${deny}`)
    .toSorted()
    .join();
}
