import type { AnyDispatcher } from "./dispatcher.ts";

/** Where `setGlobalDispatcher` puts it, in every copy of undici and in Node's own. */
const GLOBAL_DISPATCHER = Symbol.for("undici.globalDispatcher.1");

const plainAgents = new WeakMap<AnyDispatcher, boolean>();

export function globalDispatcher(): AnyDispatcher | undefined {
  return (globalThis as Record<symbol, AnyDispatcher | undefined>)[GLOBAL_DISPATCHER];
}

/**
 * Whether this is a bare `new Agent()`, which undici installs when the bot has chosen none. undici
 * has no public way to tell, so whatever is not recognised counts as the bot's own choice.
 */
export function isPlainAgent(dispatcher: AnyDispatcher): boolean {
  let isPlain = plainAgents.get(dispatcher);
  if (isPlain === undefined) plainAgents.set(dispatcher, (isPlain = hasNoSettings(dispatcher)));
  // `compose` gives an agent another `dispatch`, and a spy can do so at any time.
  return isPlain && dispatcher.dispatch === Object.getPrototypeOf(dispatcher).dispatch;
}

function hasNoSettings(agent: object): boolean {
  if (agent.constructor?.name !== "Agent") return false;
  const { options, factory, maxRedirections } = Object.fromEntries(
    Object.getOwnPropertySymbols(agent).map((key) => [key.description, Reflect.get(agent, key)]),
  );
  const isUnset = (value: unknown): boolean => value === undefined || value === Infinity;
  return (
    !Object.hasOwn(Object.getPrototypeOf(agent), "dispatch") &&
    factory?.name === "defaultFactory" &&
    !maxRedirections &&
    !!options &&
    Object.values(options).every(isUnset)
  );
}
