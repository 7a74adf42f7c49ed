// Stands in for Redis. The arithmetic is the real store's; only the trips and the clock are not.
import { usageOf } from "routecord/limiter";
import { EMPTY_BUCKET, updateBucket } from "../../../src/redis/bucket-record.ts";
import { reserveOf, shareOf } from "../../../src/redis/shares.ts";
import { slotsOf } from "./discord.ts";
import { createStorePauses } from "./store-pauses.ts";

const RENEW_MS = 250;
const WAITING_DEMAND = 2;

export function createStore(world) {
  const { scenario, clock, processes } = world;
  const records = new Map();
  const pauses = createStorePauses(world);
  /** By ticket: claims that are not yet answered, and the record that each granted call is out on. */
  const pending = new Map();
  const granted = new Map();
  const leases = new Map();

  const soon = (run) => clock.after(scenario.storeMs, run);
  const callOf = (ticket) => scenario.calls[ticket - 1];
  /** The real store learns which routes share a bucket from their hashes. This one is told. */
  const bucketOf = (route) => scenario.calls.find((call) => call.route === route).bucket;
  const nameOf = ({ route }) => `${route.identity}:${bucketOf(route).name}:${route.major}`;

  function visitRecord(process, name, fields) {
    const { nowMs } = clock;
    const kept = records.get(name);
    const isOut = ([ticket, on]) => on === name && processes[callOf(ticket).process] === process;
    const { record, grant, ttlMs } = updateBucket(
      kept?.untilMs > nowMs ? kept.record : EMPTY_BUCKET,
      {
        process: process.name,
        nowMs,
        inFlight: [...granted].filter(isOut).length,
        answers: [],
        wanted: 0,
        speculative: true,
        creditMs: 0,
        ...fields,
      },
    );
    records.set(name, { record, untilMs: nowMs + ttlMs });
    return grant;
  }

  function answerClaim(process, claim) {
    const { ticket, route, speculative, creditMs, assumed } = claim;
    const name = nameOf(claim);
    const pause = pauses.find(process, route, name);
    if (pause) return { type: "deferred", ticket, pause };
    if (route.callback || !claim.metered) return { type: "granted", ticket };
    const grant = visitRecord(process, name, { wanted: 1, speculative, creditMs, assumed });
    if (grant.pausedForMs)
      return { type: "deferred", ticket, pause: { scope: "bucket", forMs: grant.pausedForMs } };
    if (!grant.granted)
      return { type: "deferred", ticket, askInMs: grant.waitMs, sureWaitMs: grant.sureWaitMs };
    granted.set(ticket, name);
    return { type: "granted", ticket, speculative: !grant.certain };
  }

  const handlers = {
    claim(process, claim) {
      pending.set(claim.ticket, claim);
      soon(() => {
        if (pending.get(claim.ticket) === claim) process.feed(answerClaim(process, claim));
      });
    },
    release(process, release) {
      const { ticket, outcome, sentAtMs } = release;
      const answers = outcome ? [{ outcome, sentAtMs, answeredAtMs: clock.nowMs }] : [];
      pending.delete(ticket);
      soon(() => {
        const name = granted.get(ticket);
        if (!granted.delete(ticket)) return;
        if (name !== nameOf(release)) visitRecord(process, name);
        visitRecord(process, nameOf(release), { answers });
      });
    },
    paused(process, output) {
      pauses.add(process, output, nameOf(output));
      if (output.scope !== "bucket" || output.route.callback) return;
      const untilMs = clock.nowMs + output.forMs;
      const pause = { untilMs, serialUntilMs: untilMs + output.serialMs };
      soon(() => visitRecord(process, nameOf(output), { pause }));
    },
    ...pauses.handlers,
  };

  function renew(lease) {
    const { process, identity } = lease;
    const { globalPerSecond } = scenario.limits;
    const usage = usageOf(process.limiter, clock.nowMs, identity);
    const inUse = usage?.slotsInUse ?? 0;
    const wanted = usage?.readyBuckets ? Infinity : inUse && WAITING_DEMAND;
    const demand = inUse + Math.min(wanted, usage?.waiting ?? 0);
    const others = [...leases.values()]
      .filter((other) => other.identity === identity && other !== lease)
      .map((other) => [other.process.name, other.held, other.demand, Infinity]);
    const slots = slotsOf(globalPerSecond);
    const reserve = reserveOf(demand, others, slots);
    const share = shareOf(process.name, demand, others, slots - reserve, clock.nowMs);
    const paced = share < demand && reserve > 0;
    Object.assign(lease, { demand, held: Math.max(share, inUse) });
    if (demand) clock.after(RENEW_MS, () => renew(lease));
    else leases.delete(`${process.name} ${identity}`);
    const perSecond = Math.min(share, globalPerSecond);
    if (perSecond !== usage?.share || paced !== usage.paced)
      process.feed({ type: "share", identity, perSecond, paced });
  }

  return {
    handle: (process, output) => handlers[output.type]?.(process, output),

    /** Starts a lease for each identity that is short of global slots. */
    attend(process) {
      for (const [identity, { readyBuckets }] of process.limiter.identities) {
        const key = `${process.name} ${identity}`;
        if (!readyBuckets || leases.has(key)) continue;
        const lease = { process, identity, held: 0, demand: 0 };
        leases.set(key, lease);
        soon(() => renew(lease));
      }
    },
  };
}
