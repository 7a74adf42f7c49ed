/** Runs one job at a time. Everything asked for meanwhile rides on a single next run. */
export class Flusher {
  #running: Promise<void> | undefined;
  #again = false;
  readonly #job: () => Promise<void>;

  /** `job` must not reject. */
  constructor(job: () => Promise<void>) {
    this.#job = job;
  }

  get busy(): boolean {
    return this.#running !== undefined;
  }

  /** Starts in a microtask, so that a burst of calls makes one write. */
  request(): void {
    this.#again = true;
    this.#running ??= this.#run();
  }

  async idle(): Promise<void> {
    await this.#running;
  }

  async #run(): Promise<void> {
    await Promise.resolve();
    while (this.#again) {
      this.#again = false;
      await this.#job();
    }
    this.#running = undefined;
  }
}
