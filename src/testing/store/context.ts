import type { Call } from "../api/call.ts";
import type { KnownRoute } from "../api/catalog.ts";
import { fieldsOf, objectsOf, type Fields } from "../api/fields.ts";
import type { Store } from "./store.ts";
import type { World } from "./world.ts";

/** One call, as the checks and the behaviours see it. */
export interface Context {
  world: World;
  store: Store;
  route: KnownRoute;
  call: Call;
  params: Call["params"];
  /** Who calls: the user of a bearer token, or else the bot. */
  callerId: string;
  /** Empty unless the body is an object. */
  body: Fields;
  /** Empty unless the body is an array. */
  items: Fields[];
}

export function contextOf(world: World, route: KnownRoute, call: Call, body: unknown): Context {
  const { store } = world;
  return {
    world,
    store,
    route,
    call,
    params: call.params,
    callerId: world.credentials.grantOf(call)?.userId ?? world.botId,
    body: fieldsOf(body),
    items: objectsOf(body),
  };
}
