import type { Dispatcher } from "undici";

/**
 * A dispatcher for the forward proxy that `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` describe.
 * Undefined where they name none, so that requests use this package's own connections.
 */
export async function forwardProxyOf(env: NodeJS.ProcessEnv): Promise<Dispatcher | undefined> {
  const httpProxy = proxyUrl(env, "HTTP_PROXY");
  const httpsProxy = proxyUrl(env, "HTTPS_PROXY");
  if (!httpProxy && !httpsProxy) return undefined;
  const { EnvHttpProxyAgent } = await import("undici");
  return new EnvHttpProxyAgent({
    httpProxy,
    httpsProxy,
    noProxy: read(env, "NO_PROXY"),
    // Otherwise the forward proxy would make an `http` request itself, and might repeat it.
    proxyTunnel: true,
    // Losing one shared connection would leave the outcome of every write on it unknown.
    allowH2: false,
  });
}

/** The lower-case name wins, as it does for curl. */
function read(env: NodeJS.ProcessEnv, name: string): string {
  return (env[name.toLowerCase()] || env[name] || "").trim();
}

function proxyUrl(env: NodeJS.ProcessEnv, name: string): string {
  const value = read(env, name);
  const url = !value || value.includes("://") ? value : `http://${value}`;
  if (!url || (/^(https?|socks5):/i.test(url) && URL.canParse(url))) return url;
  // The value is not quoted, since it may hold a password.
  throw new Error(`${name} must be a URL like http://proxy.internal:3128`);
}
