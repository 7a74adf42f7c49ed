import type { ProxySettings } from "./settings.ts";

/** The bytes that one proxy holds for all its callers. */
export interface Budget {
  readonly settings: ProxySettings;
  bufferedBytes: number;
}

/** What one body or answer takes of the budget. */
export class HeldBytes {
  size = 0;
  readonly #budget: Budget;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  /** Whether it could grow to this size. One that is alone can, or it might never be served. */
  fits(size: number): boolean {
    const others = this.#budget.bufferedBytes - this.size;
    return others === 0 || others + size <= this.#budget.settings.maxBufferedBytes;
  }

  resize(size: number): void {
    this.#budget.bufferedBytes += size - this.size;
    this.size = size;
  }
}
