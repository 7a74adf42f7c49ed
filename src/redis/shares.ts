/**
 * One process's part of an identity's global limit. An entry that holds and wants nothing says
 * that the process has made a call lately. A process that is leaving has one for each time at which
 * some of its slots come free.
 */
export type LeaseEntry = readonly [
  process: string,
  held: number,
  demand: number,
  expiresAtMs: number,
];

/** With more processes than slots, the slots pass to the next processes this often. */
const ROTATION_MS = 2_000;
const RESERVE = { leastSlots: 2, mostOfLimit: 0.2 };

/** What a process may use now: its max-min fair share, less what others have yet to give up. */
export function shareOf(
  process: string,
  demand: number,
  others: readonly LeaseEntry[],
  slots: number,
  nowMs: number,
): number {
  if (slots === Infinity) return demand;
  const demands = [
    [process, demand] as const,
    ...others.map(([name, , wanted]) => [name, wanted] as const),
  ];
  return Math.max(0, Math.min(slots - heldBy(others), fairShare(process, demands, slots, nowMs)));
}

/**
 * The slots that a busy process leaves unleased while others make a few calls, so that the next
 * of those calls gets a slot in one trip to Redis. One reserve serves any number of processes.
 */
export function reserveOf(demand: number, others: readonly LeaseEntry[], slots: number): number {
  const demands = others.map(([, , wanted]) => wanted);
  const evenShare = slots / (demands.filter(Boolean).length + 1);
  const light = demands.filter((wanted) => wanted < evenShare);
  if (demand < evenShare || !light.length) return 0;
  // Random arrivals vary by about the square root of their rate.
  const wanted = Math.max(RESERVE.leastSlots, Math.round(Math.sqrt(sum(light))));
  return Math.min(wanted, Math.floor(slots * RESERVE.mostOfLimit));
}

/** Others want more than there is, and have still left slots unleased. */
export function isReserveKept(held: number, others: readonly LeaseEntry[], slots: number): boolean {
  const wanted = sum(others.map(([, , demand]) => demand));
  return held + wanted > slots && held + heldBy(others) < slots;
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
const heldBy = (entries: readonly LeaseEntry[]): number => sum(entries.map(([, held]) => held));

function fairShare(
  process: string,
  demands: (readonly [string, number])[],
  slots: number,
  nowMs: number,
): number {
  const unmet = demands.sort((a, b) => b[1] - a[1]);
  let left = slots;
  for (let least; (least = unmet.at(-1)) && least[1] * unmet.length <= left; unmet.pop()) {
    if (least[0] === process) return least[1];
    left -= least[1];
  }
  const level = Math.floor(left / unmet.length);
  const spare = left % unmet.length;
  const rank = unmet.filter(([name]) => name < process).length;
  const rotation = level ? 0 : Math.floor(nowMs / ROTATION_MS) * spare;
  return level + ((rank + rotation) % unmet.length < spare ? 1 : 0);
}
