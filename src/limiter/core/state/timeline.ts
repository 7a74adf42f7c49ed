import { HeapItem, insert, remove } from "./heap.ts";

/** Below a timer's precision, and above the rounding of sums of instants. */
export const NO_WAIT_MS = 1e-3;

/** Something that is due at an instant, on at most one timeline. */
export class Timed extends HeapItem {
  dueAtMs: number | undefined = undefined;
  timeline: Timeline<Timed> | undefined = undefined;
}

const sooner = (a: Timed, b: Timed): boolean => a.dueAtMs! < b.dueAtMs!;

export class Timeline<Item extends Timed> {
  first: Item | undefined = undefined;

  add(item: Item, dueAtMs: number): void {
    unschedule(item);
    item.dueAtMs = dueAtMs;
    item.timeline = this;
    this.first = insert<Item>(this.first, item, sooner);
  }

  takeDue(nowMs: number): Item | undefined {
    const { first } = this;
    if (!first || first.dueAtMs! > nowMs) return undefined;
    unschedule(first);
    return first;
  }
}

export function unschedule(item: Timed): void {
  const { timeline } = item;
  if (!timeline) return;
  timeline.first = remove(timeline.first, item, sooner);
  item.timeline = undefined;
}
