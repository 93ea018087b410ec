import { MultiMap } from '../../base/multi-map.ts';

/** Who has asked about which key. Each hears once of its next change, and asks again if it still cares. */
export class Askers {
  readonly #waiting = new MultiMap<(key: string) => void>();

  tell(key: string): void {
    for (const wake of this.#waiting.get(key)) wake(key);
  }

  join(notify: (key: string) => void): { ask(key: string): void; release(): void } {
    let asked: Set<string> | undefined = new Set();
    const wake = (key: string): void => {
      asked?.delete(key);
      this.#waiting.delete(key, wake);
      notify(key);
    };
    return {
      ask: (key) => asked?.add(key) && this.#waiting.add(key, wake),
      release: () => {
        for (const key of asked ?? []) this.#waiting.delete(key, wake);
        asked = undefined;
      },
    };
  }
}
