import { setTimeout as sleep } from "node:timers/promises";
import type { BaseClient } from "../client/create-client.ts";
import type { BucketSnapshot, Snapshot } from "../limiter/core/protocol/protocol.ts";

/** A call needs this much room to leave some. */
const ROOM = 2;
const MAX_REFILL_WAIT_MS = 10_000;

/** Whether the bucket that this route has just named can spare another call. */
export function hasHeadroom(snapshot: Snapshot, key: string): boolean {
  const hash = snapshot.routes.find((route) => route.key === key)?.bucket;
  const own = snapshot.buckets.filter(({ bucket }) => bucket === hash);
  return own.length > 0 && own.every(({ available }) => available >= ROOM);
}

/**
 * Only its answer tells which bucket a route draws on, so every bucket that is nearly empty first
 * gets time to refill. False where one needs too long, and this route may well share it.
 */
export async function awaitHeadroom(
  client: Pick<BaseClient, "limits">,
  familyRoutes: readonly string[],
  major: string,
): Promise<boolean> {
  const { buckets, routes } = client.limits.inspect();
  const low = buckets.filter(
    (bucket) => bucket.major === major && (bucket.limit ?? 0) >= ROOM && bucket.available < ROOM,
  );
  const mayShare = ({ bucket }: BucketSnapshot): boolean => {
    const users = routes.filter((route) => route.bucket === bucket);
    return users.length > 1 || users.some(({ key }) => familyRoutes.includes(key));
  };
  const waits = low.map(({ resetInMs }) => resetInMs);
  if (low.some((bucket) => bucket.resetInMs > MAX_REFILL_WAIT_MS && mayShare(bucket))) return false;
  await sleep(Math.max(0, ...waits.filter((waitMs) => waitMs <= MAX_REFILL_WAIT_MS)));
  return true;
}
