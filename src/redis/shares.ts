/** One process's part of an identity's global limit. */
export type Member = readonly [process: string, held: number, demand: number, expiresAtMs: number];

/** With more processes than slots, the slots pass to the next processes this often. */
const ROTATION_MS = 2_000;

/** What a process may use now: its max-min fair share, less what others have yet to give up. */
export function shareOf(
  process: string,
  demand: number,
  others: readonly Member[],
  slots: number,
  nowMs: number,
): number {
  if (slots === Infinity) return demand;
  const free = slots - others.reduce((held, member) => held + member[1], 0);
  const demands = [
    [process, demand] as const,
    ...others.map(([name, , wanted]) => [name, wanted] as const),
  ];
  return Math.max(0, Math.min(free, fairShare(process, demands, slots, nowMs)));
}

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
