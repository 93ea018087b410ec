import { Keyed } from '../../base/keyed.ts';
import { objectKey, type View } from '../../kube/kind.ts';
import type { Selection } from '../inputs/selected.ts';
import type { Changes } from './mailbox.ts';

/** What one call of `each` has answered. */
interface Memo {
  readonly input: string | undefined;
  /** The function's text. It is a new closure each time, so that and its place among the calls identify it. */
  readonly source: string;
  readonly results: Keyed<unknown>;
  dependsOn?: readonly unknown[];
  /** The keys to work out again; undefined for all. */
  stale?: Set<string>;
  /** The keys that the function has itself asked its selection for, or `ALL`. */
  readonly reads: Set<string>;
  /** It has served a call since the last changes. */
  taken?: boolean;
}

/** No object has this name. */
const ALL = '*';
/** Further calls between two plans are worked out whole, so that a machine's timer cannot pile up memos. */
const MOST_MEMOS = 32;
/** A memo that nobody asks for stops collecting keys once it is this far behind its own size. */
const MOST_BEHIND = 1000;

/** One actor's memory for `scope.each`. */
export class Each {
  readonly #memos: Memo[] = [];

  /** Call it before each plan. */
  note({ subject, inputs }: Changes): void {
    const changed = Object.keys(inputs);
    for (const memo of this.#memos) {
      const { input = '', dependsOn, results, stale, reads } = memo;
      let holds = !subject && (dependsOn !== undefined || changed.every((name) => name === input));
      for (const key of inputs[input] ?? []) holds &&= !reads.has(key) && !reads.has(ALL) && Boolean(stale?.add(key));
      if (!holds || (stale?.size ?? 0) > results.size + MOST_BEHIND) memo.stale = undefined;
      memo.taken = false;
    }
  }

  /** Without an `input` there are no changes to go by. `wide`: the subject is cluster-scoped, so that keys hold the namespace. */
  run<V extends View>(
    { input, wide }: { readonly input: string | undefined; readonly wide: boolean },
    selection: Selection<V>,
    work: (object: V) => unknown,
    dependsOn: readonly unknown[] | undefined,
  ): Keyed<unknown> {
    const source = work.toString();
    const known = this.#memos.find((it) => !it.taken && it.input === input && it.source === source);
    const memo: Memo = known ?? { input, source, results: new Keyed(), reads: new Set() };
    if (!known && input !== undefined && this.#memos.length < MOST_MEMOS) this.#memos.push(memo);
    const { results, reads } = memo;
    const stale = sameItems(memo.dependsOn, dependsOn) ? memo.stale : undefined;
    const put = (key: string, object: V | undefined): void => {
      const result = object && (dependsOn ? work(object) : noting(selection, reads, () => work(object)));
      if (result === undefined) results.delete(key);
      else results.set(key, result);
    };
    [memo.dependsOn, memo.stale, memo.taken] = [dependsOn, undefined, true];
    if (!stale) {
      reads.clear();
      for (const key of results.keys()) if (!selection.get(key)) results.delete(key);
      for (const it of selection.all()) put(objectKey(wide ? it.metadata.namespace : '', it.metadata.name), it);
    } else for (const key of stale) put(key, selection.get(key));
    memo.stale = new Set();
    return results;
  }
}

/** Runs `work`, and notes what it asks of the selection, which it can only have through its closure. */
function noting<V, T>(selection: Selection<V>, reads: Set<string>, work: () => T): T {
  // oxlint-disable-next-line typescript/unbound-method -- they use no `this`
  const { get, all } = selection;
  selection.get = (key) => (reads.add(key), get(key));
  selection.all = () => (reads.add(ALL), all());
  try {
    return work();
  } finally {
    Object.assign(selection, { get, all });
  }
}

function sameItems(a: readonly unknown[] = [], b: readonly unknown[] = []): boolean {
  return a.length === b.length && a.every((item, at) => Object.is(item, b[at]));
}
