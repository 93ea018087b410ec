/** Bounds the probes under way. Those that wait are served in order. */
export class ProbeSlots {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(size: number) {
    this.#free = size;
  }

  /** Calls `granted` when there is room, perhaps at once. Returns the way to leave, be it the slot or the queue. */
  take(granted: () => void): () => void {
    let held = false;
    const grant = (): void => {
      held = true;
      this.#free--;
      granted();
    };
    if (this.#free > 0) grant();
    else this.#waiting.add(grant);
    return () => {
      this.#waiting.delete(grant);
      if (!held) return;
      held = false;
      this.#free++;
      const [next] = this.#waiting;
      if (next && this.#waiting.delete(next)) next();
    };
  }
}
