import { Keyed } from '../../base/keyed.ts';
import { finish, type Steps, strides } from '../../base/steps.ts';
import { objectKey, type View } from '../../kube/kind.ts';
import type { Selection } from '../inputs/selected.ts';
import type { Changes } from './mailbox.ts';

/** What one call of `each` has answered. */
interface Memo {
  readonly input: string | undefined;
  /** The function's text. It is a new closure each time, so that and its place among the calls identify it. */
  readonly source: string;
  readonly results: Keyed<unknown>;
  dependsOn: readonly unknown[] | undefined;
  /** The keys to work out again; undefined for all. */
  stale: ReadonlySet<string> | undefined;
  /** The keys that the function has itself asked its selection for, or `ALL`. */
  reads: Set<string> | undefined;
  /** It has served a call since the last changes. */
  taken: boolean;
  /** It has cut a call short since the last changes. */
  interrupted: boolean;
}

/** No object has this name. */
const ALL = '*';
/** Further calls between two plans are worked out whole, so that a machine's timer cannot pile up memos. */
const MOST_MEMOS = 32;
/** A memo that nobody asks for stops collecting keys once it is this far behind its own size. */
const MOST_BEHIND = 1000;

const NO_KEYS: ReadonlySet<string> = new Set();

/** One actor's memory for `scope.each`. */
export class Each {
  #memos: readonly Memo[] = [];
  #interruptible = false;
  /** What is left of the work that has cut a call short. */
  #rest: Steps<void> | undefined;

  /** Call it before each plan. */
  note({ subject, inputs }: Changes): void {
    const changed = Object.keys(inputs);
    for (const memo of this.#memos) {
      const { input = '', dependsOn, results, reads } = memo;
      let holds = !subject && (dependsOn !== undefined || changed.every((name) => name === input));
      for (const key of inputs[input] ?? NO_KEYS) {
        if (memo.stale === NO_KEYS) memo.stale = new Set();
        holds &&= !reads?.has(key) && !reads?.has(ALL) && Boolean((memo.stale as Set<string> | undefined)?.add(key));
      }
      if (!holds || (memo.stale?.size ?? 0) > results.size + MOST_BEHIND) memo.stale = undefined;
      memo.taken = memo.interrupted = false;
    }
  }

  /** Calls `desired`. A `run` with much to do ends that call by a throw, does its work in steps, and then has it made again. */
  *around(desired: () => unknown): Steps<unknown> {
    for (;;) {
      let answer: unknown;
      this.#interruptible = true;
      try {
        answer = desired();
      } catch (thrown) {
        if (!this.#rest) throw thrown;
      } finally {
        this.#interruptible = false;
      }
      const rest = this.#rest;
      if (!rest) return answer;
      if (answer instanceof Promise) answer.catch(() => {});
      this.#rest = undefined;
      yield;
      yield* rest;
      yield;
      for (const memo of this.#memos) memo.taken = false;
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
    const memo: Memo = known ?? newMemo(input, source);
    if (!known && input !== undefined && this.#memos.length < MOST_MEMOS) this.#memos = this.#memos.concat(memo);
    const stale = sameItems(memo.dependsOn, dependsOn) ? memo.stale : undefined;
    [memo.dependsOn, memo.stale, memo.taken] = [dependsOn, undefined, true];
    const answer = dependsOn ? work : (object: V) => noting(selection, memo, work, object);
    const steps = update(memo, stale, selection, wide, answer);
    if (steps.next().done) return memo.results;
    if (this.#interruptible && !this.#rest && !memo.interrupted && this.#memos.includes(memo)) {
      [this.#rest, memo.interrupted] = [steps, true];
      throw new Error('each() has much to do, and will have desired called again: do not catch this');
    }
    finish(steps);
    return memo.results;
  }
}

function newMemo(input: string | undefined, source: string): Memo {
  const [dependsOn, stale, reads] = [undefined, undefined, undefined];
  return { input, source, results: new Keyed(), dependsOn, stale, reads, taken: false, interrupted: false };
}

/** What changes during a pause is among the next plan's changes. */
function* update<V extends View>(
  memo: Memo,
  stale: ReadonlySet<string> | undefined,
  selection: Selection<V>,
  wide: boolean,
  answer: (object: V) => unknown,
): Steps<void> {
  const [{ results }, due] = [memo, strides()];
  const put = (key: string, object: V | undefined): void => {
    const result = object && answer(object);
    if (result === undefined) results.delete(key);
    else results.set(key, result);
  };
  if (!stale) memo.reads = undefined;
  for (const key of stale ?? results.keys()) {
    const object = selection.get(key);
    if (stale || !object) put(key, object);
    if (due()) yield;
  }
  for (const object of stale ? [] : selection.all()) {
    put(objectKey(wide ? object.metadata.namespace : '', object.metadata.name), object);
    if (due()) yield;
  }
  memo.stale = NO_KEYS;
}

/** Runs `work`, and notes what it asks of the selection, which it can only have through its closure. */
function noting<V, T>(selection: Selection<V>, memo: Memo, work: (object: V) => T, object: V): T {
  // oxlint-disable-next-line typescript/unbound-method -- they use no `this`
  const { get, all } = selection;
  selection.get = (key) => ((memo.reads ??= new Set()).add(key), get(key));
  selection.all = () => ((memo.reads ??= new Set()).add(ALL), all());
  try {
    return work(object);
  } finally {
    Object.assign(selection, { get, all });
  }
}

function sameItems(a: readonly unknown[] = [], b: readonly unknown[] = []): boolean {
  return a.length === b.length && a.every((item, at) => Object.is(item, b[at]));
}
