export interface OrderedRequest {
  /** Its body is in, or it has been given up. */
  readonly ready: boolean;
  behind: OrderedRequest | undefined;
  /** Called once, when it and all before it in its lane are ready. */
  proceed(): void;
}

/**
 * Hands one lane's writes to the limiter in the order that their heads arrived, whichever body ends
 * first. They wait here and not in the limiter, where a slow upload would hold a bucket's slot.
 */
export class BodyOrder {
  readonly #lanes = new Map<string, { first: OrderedRequest | undefined; last: OrderedRequest }>();

  join(name: string, request: OrderedRequest): void {
    const lane = this.#lanes.get(name);
    if (lane) lane.last = lane.last.behind = request;
    else this.#lanes.set(name, { first: request, last: request });
  }

  advance(name: string): void {
    const lane = this.#lanes.get(name);
    while (lane?.first?.ready) {
      const request = lane.first;
      lane.first = request.behind;
      request.behind = undefined;
      if (!lane.first) this.#lanes.delete(name);
      request.proceed();
    }
  }
}
