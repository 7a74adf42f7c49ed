/** A lane that a request is in, or may turn out to be in once its body has arrived. */
export interface Claim {
  readonly name: string;
  /** `prefix`: it stands for every lane whose name starts with this one's. */
  readonly kind: "exclusive" | "shared" | "prefix";
}

/** One request's place, from its head until it is handed to the limiter or given up. */
export interface Place {
  readonly sequence: number;
  readonly claims: readonly Claim[];
  readonly joinedAtMs: number;
  /** Runs while others wait for its body. */
  timer?: NodeJS.Timeout;
  /** Set once its body is in. */
  arrival?: { readonly lanes: readonly Claim[]; readonly proceed: () => void } | undefined;
  followers?: Place[];
  hasLeft?: true;
}

/** How long after its head a request whose body is still arriving holds others back. */
const BODY_WAIT_MS = 1500;
/** Where a prefix can end. */
const SEPARATOR = /[/ ]/g;

/**
 * Hands writes that share a lane to the limiter in the order that their heads arrived, whichever
 * body ends first, unless one is very slow. They wait here because a write's lanes can depend on its body.
 */
export class BodyOrder {
  /** By the claim's name, oldest first. */
  readonly #places: Record<Claim["kind"], Map<string, Set<Place>>> = {
    exclusive: new Map(),
    shared: new Map(),
    prefix: new Map(),
  };
  #lastSequence = 0;

  join(claims: readonly Claim[]): Place {
    const place = { sequence: ++this.#lastSequence, claims, joinedAtMs: performance.now() };
    for (const { name, kind } of claims) {
      this.#places[kind].getOrInsertComputed(name, () => new Set()).add(place);
    }
    return place;
  }

  /** The body is in, and shows the request's real lanes. `proceed` is called at most once. */
  arrive(place: Place, lanes: readonly Claim[], proceed: () => void): void {
    // It was too slow to keep its place, and so has no earlier request left to wait for.
    if (place.hasLeft) return proceed();
    clearTimeout(place.timer);
    place.arrival = { lanes, proceed };
    this.#advance([place]);
  }

  /** The request is given up. Does nothing once it has proceeded. */
  leave(place: Place): void {
    if (!place.hasLeft) this.#advance(this.#remove(place));
  }

  #advance(candidates: Place[]): void {
    for (const place of candidates) {
      if (place.hasLeft) continue;
      const { lanes, proceed } = place.arrival!;
      const leader = this.#leaderOf(place, lanes);
      if (leader) {
        (leader.followers ??= []).push(place);
        if (!leader.arrival) leader.timer ??= this.#leaveLater(leader);
        continue;
      }
      for (const follower of this.#remove(place)) candidates.push(follower);
      proceed();
    }
  }

  #leaveLater(place: Place): NodeJS.Timeout {
    const leftMs = place.joinedAtMs + BODY_WAIT_MS - performance.now();
    return setTimeout(() => this.leave(place), Math.max(0, leftMs));
  }

  /** Returns those that waited for it, oldest first. */
  #remove(place: Place): Place[] {
    clearTimeout(place.timer);
    place.hasLeft = true;
    place.arrival = undefined;
    for (const { name, kind } of place.claims) {
      const places = this.#places[kind].get(name);
      if (places?.delete(place) && places.size === 0) this.#places[kind].delete(name);
    }
    return place.followers?.splice(0).sort((a, b) => a.sequence - b.sequence) ?? [];
  }

  /** An earlier request that is still here, and that this one may have to follow. */
  #leaderOf({ sequence }: Place, lanes: readonly Claim[]): Place | undefined {
    const earlier = (kind: Claim["kind"], name: string): Place | undefined => {
      const [oldest] = this.#places[kind].get(name) ?? [];
      return oldest && oldest.sequence < sequence ? oldest : undefined;
    };
    for (const { name, kind } of lanes) {
      let leader = earlier("exclusive", name);
      if (kind === "exclusive") leader ??= earlier("shared", name);
      if (this.#places.prefix.size > 0) {
        for (const { index } of name.matchAll(SEPARATOR)) {
          leader ??= earlier("prefix", name.slice(0, index + 1));
        }
      }
      if (leader) return leader;
    }
    return undefined;
  }
}
