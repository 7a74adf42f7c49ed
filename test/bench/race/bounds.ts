import type { ClientName } from "../harness/bots.ts";

/** A client's figure may be `atMost`, or that many `times` another client's. */
export interface Bound {
  client: ClientName;
  atMost: number;
  times?: ClientName;
}

/** Describes each bound that is broken. One that names a client that did not run is skipped. */
export function overBounds(figures: Record<string, number>, bounds: Bound[]): string[] {
  return bounds.flatMap(({ client, atMost, times }) => {
    const [figure, unit] = [figures[client], times ? figures[times] : 1];
    if (figure === undefined || unit === undefined || figure <= atMost * unit) return [];
    const ratio = times ? `${(figure / unit).toFixed(3)} × ${times}, ` : "";
    return [`${client} is ${ratio}over ${atMost}`];
  });
}

export function verdict(missed: string[]): string {
  return missed.length > 0 ? `MISSED: ${missed.join("; ")}` : "";
}
