import { snowflakeAt } from "../helpers/snowflake.ts";
import type { LimitedRoute, Snapshot } from "../limiter/core/protocol/protocol.ts";
import { compile } from "../routing/compile.ts";
import type { Endpoint } from "../routing/endpoint.ts";
import { limitedRoute } from "../routing/limited-route.ts";
import { resolvePath } from "../routing/path.ts";
import { type ClientContext, ownCredentials } from "./requests/build-request.ts";

/** A message of this age is deleted from the usual bucket, neither the new nor the old one. */
const USUAL_AGE_MS = 3_600_000;

/** A call to ask the limiter about. `given` is its major alone, or its first parameters. */
export function sampleRoute(
  client: ClientContext,
  endpoint: Endpoint,
  given: readonly unknown[],
): LimitedRoute {
  const compiled = compile(endpoint);
  const { names, majors } = compiled;
  const isMajorAlone = given.length === majors.length;
  const anyId = snowflakeAt(new Date(Date.now() - USUAL_AGE_MS));
  const params = names.map((_, at) => {
    const value = given[isMajorAlone ? majors.indexOf(at) : at];
    return majors.includes(at) ? value : (value ?? anyId);
  });
  const { limits } = client.membership;
  const credentials = ownCredentials(client, compiled);
  const queueing = { limits, maxWaitMs: Infinity };
  return limitedRoute(resolvePath(endpoint, params), undefined, credentials, queueing);
}

/** The limiter as one client sees it: its own calls, and the buckets of those that it calls as. */
export function inspectOwn({ calls, own }: ClientContext): Snapshot {
  const snapshot = calls.scheduler.inspect();
  const buckets = snapshot.buckets.filter(
    ({ identity }) => identity === own.identity || calls.identities.has(identity),
  );
  return { ...snapshot, ...calls.count(), buckets };
}
