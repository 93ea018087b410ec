import { Keyed } from '../../base/keyed.ts';
import { objectKey, type View } from '../../kube/kind.ts';
import type { Selection } from '../inputs/selected.ts';
import type { Changes } from './mailbox.ts';

/** What one call of `each` has answered. */
interface Memo {
  readonly input: string;
  readonly selection: object;
  /** The function's text. It is a new closure each time, so that and its place among the calls identify it. */
  readonly source: string;
  readonly dependsOn: readonly unknown[] | undefined;
  readonly results: Keyed<unknown>;
  readonly stale: Set<string>;
  /** It has served a call since the last changes. */
  taken: boolean;
}

/** Further calls between two plans are worked out whole, so that a machine's timer cannot pile up memos. */
const MOST_MEMOS = 32;
/** A memo that nobody asks for is dropped once it is this far behind its own size. */
const MOST_BEHIND = 1000;

/** One actor's memory for `scope.each`. */
export class Each {
  #memos: Memo[] = [];

  /** Call it before each plan. */
  note({ subject, inputs }: Changes): void {
    const changed = Object.keys(inputs);
    this.#memos = this.#memos.filter((memo) => {
      const { input, dependsOn, results, stale } = memo;
      if (subject || stale.size > results.size + MOST_BEHIND) return false;
      for (const key of inputs[input] ?? []) stale.add(key);
      memo.taken = false;
      return dependsOn !== undefined || changed.every((name) => name === input);
    });
  }

  /** Without an `input` there are no changes to go by. `wide`: the subject is cluster-scoped, so that keys hold the namespace. */
  run<V extends View>(
    { input, wide }: { readonly input: string | undefined; readonly wide: boolean },
    selection: Selection<V>,
    work: (object: V) => unknown,
    dependsOn: readonly unknown[] | undefined,
  ): Keyed<unknown> {
    const source = work.toString();
    const known = this.#memos.find((memo) => !memo.taken && memo.selection === selection && memo.source === source);
    const put = (results: Keyed<unknown>, key: string, object: V | undefined): void => {
      const result = object && work(object);
      if (result === undefined) results.delete(key);
      else results.set(key, result);
    };
    if (known && sameItems(known.dependsOn, dependsOn)) {
      for (const key of known.stale) put(known.results, key, selection.get(key));
      known.stale.clear();
      known.taken = true;
      return known.results;
    }
    const results = new Keyed();
    for (const object of selection.all()) {
      put(results, objectKey(wide ? object.metadata.namespace : '', object.metadata.name), object);
    }
    if (input === undefined) return results;
    const memo = { input, selection, source, dependsOn, results, stale: new Set<string>(), taken: true };
    if (known) this.#memos[this.#memos.indexOf(known)] = memo;
    else if (this.#memos.length < MOST_MEMOS) this.#memos.push(memo);
    return results;
  }
}

function sameItems(a: readonly unknown[] = [], b: readonly unknown[] = []): boolean {
  return a.length === b.length && a.every((item, at) => Object.is(item, b[at]));
}
