export interface Arrival {
  /** Its body is in, or it has been given up. */
  readonly ready: boolean;
  behind: Arrival | undefined;
  /** Called once, when it and all before it in its lane are ready. */
  proceed(): void;
}

/**
 * Hands one lane's writes to the limiter in the order that their heads arrived, whichever body ends
 * first. They wait here and not in the limiter, where a slow upload would hold a bucket's slot.
 */
export class Arrivals {
  readonly #lanes = new Map<string, { first: Arrival | undefined; last: Arrival }>();

  join(name: string, arrival: Arrival): void {
    const lane = this.#lanes.get(name);
    if (lane) lane.last = lane.last.behind = arrival;
    else this.#lanes.set(name, { first: arrival, last: arrival });
  }

  advance(name: string): void {
    const lane = this.#lanes.get(name);
    while (lane?.first?.ready) {
      const arrival = lane.first;
      lane.first = arrival.behind;
      arrival.behind = undefined;
      if (!lane.first) this.#lanes.delete(name);
      arrival.proceed();
    }
  }
}
