import { fetchDispatcher } from "../http/env-proxy.ts";
import type { AnyDispatcher } from "./dispatcher.ts";

/** Where discord.js's undici looks for it, and where every copy's `setGlobalDispatcher` puts it. */
const GLOBAL_DISPATCHER = Symbol.for("undici.globalDispatcher.1");

const plainAgents = new WeakMap<AnyDispatcher, boolean>();
const wrapped = new WeakMap<AnyDispatcher, AnyDispatcher>();

export function globalDispatcher(): AnyDispatcher | undefined {
  return (globalThis as Record<symbol, AnyDispatcher | undefined>)[GLOBAL_DISPATCHER];
}

/** undici 8, and so Node, shows its global dispatcher to older copies in a wrapper. This looks inside. */
export function unwrap(dispatcher: AnyDispatcher): AnyDispatcher {
  if (dispatcher.constructor?.name !== "Dispatcher1Wrapper") return dispatcher;
  return Object.hasOwn(dispatcher, "dispatch")
    ? dispatcher
    : wrapped.getOrInsertComputed(dispatcher, findWrapped);
}

/**
 * A bot may have wrapped another dispatcher itself, such as a proxy. A wrapper keeps what it wraps
 * private, but passes on its `webSocketOptions`, so a mark set there shows which it is.
 */
function findWrapped(wrapper: AnyDispatcher): AnyDispatcher {
  const candidate = Object(fetchDispatcher());
  if (Object.hasOwn(candidate, "webSocketOptions")) return wrapper;
  const mark = {};
  Reflect.defineProperty(candidate, "webSocketOptions", { value: mark, configurable: true });
  const isInside = Object(wrapper).webSocketOptions === mark;
  Reflect.deleteProperty(candidate, "webSocketOptions");
  return isInside ? candidate : wrapper;
}

/**
 * Whether this is a bare `new Agent()`, which undici installs when the bot has chosen none. undici
 * has no public way to tell, so whatever is not recognised counts as the bot's own choice.
 */
export function isPlainAgent(dispatcher: AnyDispatcher): boolean {
  const isPlain = plainAgents.getOrInsertComputed(dispatcher, hasNoSettings);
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
