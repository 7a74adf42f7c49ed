/** Where a `REST` sends its calls. */
export interface Address {
  readonly origin: string;
  readonly basePath: string;
}

/** Parsing a URL is a good part of a call's cost, and a process has one or two of these. */
const parsed = new Map<string, Address>();
const MAX_PARSED = 100;

export function addressOf(baseUrl: string): Address {
  let address = parsed.get(baseUrl);
  if (!address) {
    const { origin, pathname } = new URL(`${baseUrl}/`);
    if (parsed.size >= MAX_PARSED) parsed.clear();
    parsed.set(baseUrl, (address = { origin, basePath: pathname.slice(0, -1) }));
  }
  return address;
}

/** Parsing would leave such a path and query as they are. */
const PLAIN_PATH = /^\/[\w/@-]*(?:\?[\w&=-]+)?$/;

/** Parsed as undici would, which escapes an emoji that a route holds as it is, and resolves `..`. */
export function splitUrl(api: string, url: string): { address: Address; path: string } {
  const address = addressOf(api);
  const path = url.slice(api.length);
  if (url.startsWith(api) && PLAIN_PATH.test(path)) return { address, path };
  const { origin, pathname, search } = new URL(url);
  const basePath = pathname.startsWith(address.basePath) ? address.basePath : "";
  return { address: { origin, basePath }, path: pathname.slice(basePath.length) + search };
}
