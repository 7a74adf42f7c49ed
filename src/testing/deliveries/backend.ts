import type { Catalog } from "../api/catalog.ts";
import type { World } from "../store/world.ts";

/** What a delivery needs of the running fake. */
export interface Backend {
  readonly world: World;
  readonly catalog: Catalog;
  readonly now: () => number;
  readonly validates: boolean;
}
