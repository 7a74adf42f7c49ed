/** Where `setGlobalDispatcher` puts it since undici 8, and so in Node's own copy. */
const GLOBAL_DISPATCHER = Symbol.for("undici.globalDispatcher.2");

/** The dispatcher of Node's `fetch`, once anything has loaded that. */
export function fetchDispatcher(): object | undefined {
  return (globalThis as Record<symbol, object | undefined>)[GLOBAL_DISPATCHER];
}

/**
 * What Node installs when `NODE_USE_ENV_PROXY`, `--use-env-proxy` or `http.setGlobalProxyFromEnv`
 * tells it to use a proxy. The last can do and undo that at any time.
 */
export function envProxy(): object | undefined {
  const dispatcher = fetchDispatcher();
  return dispatcher?.constructor?.name === "EnvHttpProxyAgent" ? dispatcher : undefined;
}
