/** A virtual clock. Events that fall on one instant run in the order that they were set. */
export function createClock() {
  /** Latest first. */
  const events = [];
  const clock = {
    nowMs: 0,
    after(delayMs, run) {
      const event = { atMs: clock.nowMs + delayMs, run };
      let index = events.length;
      while (index > 0 && events[index - 1].atMs <= event.atMs) index--;
      events.splice(index, 0, event);
      return event;
    },
    cancel(event) {
      const index = events.lastIndexOf(event);
      if (index >= 0) events.splice(index, 1);
    },
    /** Returns false if events were still coming after so many. */
    runOut(mostEvents) {
      for (let count = 0; events.length > 0; count++) {
        if (count > mostEvents) return false;
        const { atMs, run } = events.pop();
        clock.nowMs = atMs;
        run();
      }
      return true;
    },
  };
  return clock;
}
