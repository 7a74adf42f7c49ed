import {
  BURST,
  type Library,
  type RateLimitData,
  type RequestData,
  scratchRest,
} from "./rest-manager.ts";

type Request = [method: string, url: string, data: RequestData];

export interface ErrorClasses {
  readonly DiscordAPIError: new (
    rawError: unknown,
    code: unknown,
    status: number,
    ...request: Request
  ) => Error;
  readonly HTTPError: new (status: number, statusText: string, ...request: Request) => Error;
  readonly RateLimitError: new (data: RateLimitData) => Error;
}

const known = new WeakMap<Library["REST"], Promise<ErrorClasses>>();

/**
 * The error classes of the bot's own copy of the library. An import could find another version, or
 * the other module format, and in a bundle nothing. So a scratch `REST` is made to throw each one.
 */
export function errorClassesOf({ REST }: Library): Promise<ErrorClasses> {
  let classes = known.get(REST);
  if (!classes) known.set(REST, (classes = provoke(REST)));
  return classes;
}

async function provoke(REST: Library["REST"]): Promise<ErrorClasses> {
  /** Nothing is sent: `makeRequest` answers with `status` by itself. */
  async function classThrown<Class>(status: number, major: string, state?: object): Promise<Class> {
    const makeRequest = (): Promise<Response> => Promise.resolve(Response.json({}, { status }));
    const rest = scratchRest(REST, { makeRequest, retries: 0, rejectOnRateLimit: () => true });
    const route = { bucketRoute: "/", majorParameter: major, original: "/" };
    const error = await Object.assign(rest, state)
      .createHandler("", major)
      .queueRequest(route, "/", {}, { auth: false })
      .catch((thrown: unknown) => thrown);
    return (error as object).constructor as Class;
  }

  // A 429 would add to the library's count of invalid requests, and a spent global limit does not.
  const spent = { globalRemaining: 0, globalReset: Infinity, globalDelay: Promise.resolve() };
  return {
    DiscordAPIError: await classThrown(400, BURST),
    HTTPError: await classThrown(500, BURST),
    RateLimitError: await classThrown(400, "global", spent),
  };
}
