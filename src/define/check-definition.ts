import { isRecord } from '../base/json.ts';
import { isDnsLabel } from '../base/label-selector.ts';
import type { Kind } from '../kube/kind.ts';
import { mayOverlap } from './may-overlap.ts';

const FUNCTIONS = ['filter', 'inputs', 'context', 'desired', 'written', 'machine', 'finalize', 'explain'];
const SETTINGS =
  'name subject owns states durable lingers metrics group optional veto concurrency batch timeoutMs replaces';
const FIELDS = [...FUNCTIONS, ...SETTINGS.split(' ')];

/** Does for JavaScript, and for TypeScript that is only transpiled, what the compiler would have done. */
export function checkDefinition(definition: unknown): void {
  if (!isRecord(definition)) throw new TypeError('defineActor takes an object');
  const problem = problemOf(definition);
  if (problem) throw new TypeError(`the actor type ${JSON.stringify(definition.name) ?? 'without a name'} ${problem}`);
}

export function checkInputs(name: string, inputs: object): void {
  const [key] = Object.entries(inputs).find(([, input]) => !has(input, 'route')) ?? [];
  if (key) throw new TypeError(`the actor type "${name}" needs an input, such as selected(...), as inputs.${key}`);
}

function problemOf(definition: Record<string, unknown>): string | undefined {
  const { name, group = name, subject, owns, desired, machine, concurrency = 1, timeoutMs = 1 } = definition;
  if (![name, group].every((text) => typeof text === 'string' && isDnsLabel(text))) {
    return 'needs a name, and group if any, of at most 63 lower-case letters, digits and "-"';
  }
  if (name === 'root') return "has the root actor's name";
  const unknown = Object.keys(definition).find((key) => !FIELDS.includes(key));
  if (unknown) return `has the unknown field "${unknown}"; the fields are ${FIELDS.join(', ')}`;
  if (!has(subject, 'fromJson')) return 'needs a "subject": a kind such as serviceKind, or one from defineKind';
  if (!desired === !machine) return 'needs either "desired" or "machine"';
  const misplaced = ['states', 'context', 'written'].find((key) => machine && definition[key] !== undefined);
  if (misplaced) return `needs "desired" beside "${misplaced}"`;
  if (definition.lingers && definition.finalize) return 'cannot both linger and be finalized when its filter fails';
  if (definition.states !== undefined && !has(definition.states, 'transition')) return 'needs a machine as "states"';
  const undurable = definition.durable ? durabilityProblemOf(definition, subject.namespaced) : undefined;
  if (undurable) return undurable;
  const notCallable = FUNCTIONS.find((key) => definition[key] !== undefined && !has(definition, key));
  if (notCallable) return `needs a function as "${notCallable}"`;
  if (
    ![concurrency, timeoutMs].every((count) => Number.isInteger(count) && Number(count) > 0 && Number(count) < 2 ** 31)
  ) {
    return 'needs whole numbers from 1 to 2,147,483,647 as "concurrency" and "timeoutMs"';
  }
  const earlier: [string, Record<string, unknown>][] = [];
  for (const [key, output] of Object.entries(owns ?? {})) {
    if (!has(output, 'plan'))
      return `needs children(...), fields(...), endpointSlices(...) or status(...) as owns.${key}`;
    if (output.borrowed || output.subjectsOf) continue;
    const [twin] = earlier.find(([, other]) => collide(output, other, subject)) ?? [];
    const cure = output.label ? ', or give their kinds selectors that exclude each other, as "a=b" and "a=c"' : '';
    if (twin) return `owns one kind as both "${twin}" and "${key}": make them one entry${cure}`;
    earlier.push([key, output]);
  }
  return undefined;
}

/** Each would take the other's objects for its own, and delete them as not desired. */
function collide(a: Record<string, unknown>, b: Record<string, unknown>, subject: unknown): boolean {
  if (a.label && a.label === b.label) return mayOverlap(a.kind as Kind, b.kind as Kind);
  return a.kind === b.kind && a.kind !== subject;
}

function durabilityProblemOf(definition: Record<string, unknown>, namespaced: unknown): string | undefined {
  const { durable, machine, states, lingers } = definition;
  if (!machine && !states) return 'needs "machine" or "states" beside "durable"';
  if (lingers) return 'cannot both linger and be durable, as it would always own its stored state';
  if (durable === true) return undefined;
  if (!isRecord(durable) || typeof durable.namespace !== 'string' || !isDnsLabel(durable.namespace)) {
    return 'needs true or { namespace } as "durable"';
  }
  return namespaced ? 'needs true as "durable": the state is kept in its subject\'s namespace' : undefined;
}

function has(value: unknown, method: string): value is Record<string, unknown> {
  return isRecord(value) && typeof value[method] === 'function';
}
