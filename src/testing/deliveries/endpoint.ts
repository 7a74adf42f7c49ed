/** A bot's handler, the URL on loopback that it listens at, or `"gateway"` if it logs in. */
export type Endpoint = string | URL | ((request: Request) => Response | Promise<Response>);

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Posts to the endpoint, and rejects when the signal aborts. */
export type Post = (
  body: string,
  headers: Record<string, string>,
  signal: AbortSignal,
) => Promise<Response>;

export function postTo(endpoint: Endpoint): Post {
  if (typeof endpoint === "string" && !URL.canParse(endpoint)) {
    throw new TypeError(`An endpoint is a function, a URL or "gateway", not "${endpoint}"`);
  }
  const isHandler = typeof endpoint === "function";
  const url = new URL(isHandler ? "http://127.0.0.1/interactions" : endpoint);
  if (!LOOPBACK.test(url.hostname)) {
    throw new RangeError(`The fake delivers only to loopback, and ${url.hostname} is not`);
  }
  return async (body, headers, signal) => {
    // A redirect could lead off this machine.
    const request = new Request(url, { method: "POST", headers, body, redirect: "manual" });
    if (!isHandler) return fetch(request, { signal });
    return Promise.race([endpoint(request), rejectOnAbort(signal)]);
  };
}

function rejectOnAbort(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
}
