import { asError } from '../../base/as-error.ts';
import type { Kind, View } from '../../kube/kind.ts';
import type { ActorType } from '../actor-type.ts';
import { isFinalizing } from '../finalizer.ts';
import { type Binding, constant, type Route } from '../inputs/input.ts';
import { lookedUp } from '../inputs/named.ts';
import type { Lookup } from '../inputs/referenced.ts';
import type { Router } from '../inputs/router.ts';

/** A type's inputs, bound to one version of a subject. */
export class Bindings {
  /** The subject passes the filter, or the filter threw. */
  readonly wanted: boolean = true;
  readonly #type: ActorType;
  readonly #subject: View;
  readonly #router: Router;
  readonly #notify: (input: string, key: string) => void;
  /** No fault of the filter or of an input keeps a subject from being finalized. */
  readonly #lenient: boolean;
  /** By input, and by the kind that is looked up. */
  readonly #bound = new Map<object, Binding<unknown>>();
  /** What the type's functions threw for this version. No plan is made without its inputs. */
  fault: Error | undefined;

  constructor(type: ActorType, subject: View, router: Router, notify: (input: string, key: string) => void) {
    this.#type = type;
    this.#subject = subject;
    this.#router = router;
    this.#notify = notify;
    this.#lenient = type.finalize !== undefined && isFinalizing(type, subject);
    this.wanted = this.#attempt(() => !type.filter || Boolean(type.filter(subject))) ?? true;
    if (!this.wanted && !this.#lenient && !type.lingers) return;
    for (const [name, input] of Object.entries(type.inputs)) {
      this.#attempt(() => this.#bind(input, name, () => router.shared(input, () => input.route(router))));
    }
  }

  /** Throws what the type's filter or inputs threw, so that no one takes them for empty. */
  values(): Record<string, unknown> {
    if (this.fault) throw this.fault;
    const values: Record<string, unknown> = {};
    for (const [name, input] of Object.entries(this.#type.inputs)) {
      values[name] = (this.#bound.get(input) ?? constant(input.absent)).read();
    }
    return values;
  }

  lookUp<V extends View>(kind: Kind<V>, name: string): V | undefined {
    if (!this.#type.kinds.includes(kind)) {
      throw new TypeError(`${this.#type.name} cannot look up a ${kind.kind}: declare an input of that kind`);
    }
    return (this.#bind(kind, kind.kind, () => lookedUp(kind, this.#router)).read() as Lookup<V>).get(name);
  }

  /** Whether an input was written after this resourceVersion. */
  changedAfter(version: string): boolean {
    return [...this.#bound.values()].some((binding) => binding.changedAfter?.(version));
  }

  /** Call it before each plan. It throws as `values` does. */
  prepare(mayWrite: boolean): void {
    if (this.fault) throw this.fault;
    const inputValue = (input: object): unknown => {
      const binding = this.#bound.get(input);
      if (!binding) throw new Error(`an input of ${this.#type.name} uses another that "inputs" does not return`);
      return binding.read();
    };
    for (const { prepare } of this.#bound.values()) {
      if (this.#lenient) this.#attempt(() => prepare?.({ mayWrite, inputValue }));
      else prepare?.({ mayWrite, inputValue });
    }
  }

  release(): void {
    for (const binding of this.#bound.values()) binding.release();
    this.#router.bindings -= this.#bound.size;
    this.#bound.clear();
  }

  #bind(key: object, name: string, route: () => Route<View, unknown>): Binding<unknown> {
    const binding = this.#bound.get(key) ?? route()(this.#subject, (changed) => this.#notify(name, changed));
    if (!this.#bound.has(key)) this.#router.bindings++;
    this.#bound.set(key, binding);
    return binding;
  }

  #attempt<T>(attempt: () => T): T | undefined {
    try {
      return attempt();
    } catch (thrown) {
      if (!this.#lenient) this.fault ??= asError(thrown);
      return undefined;
    }
  }
}
