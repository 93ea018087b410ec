import type { StateValue } from 'xstate';
import { isRecord } from '../../../base/json.ts';
import type { View } from '../../../kube/kind.ts';
import type { Output } from '../../output.ts';
import { TerminalError } from '../../terminal-error.ts';

/** The name in `owns` under which a durable type keeps its machines' states. */
export const STATE = '(state)';

const VERSION = 1;
/** Half of what the server allows a Secret. */
const LIMIT_KIB = 512;

/** Where a subject's state is kept. It is desired as its text. */
export interface StateOutput<V extends View = View> extends Output<V, string> {
  /** The one namespace in which it writes. Undefined if that is each subject's own. */
  readonly home: string | undefined;
  read(objects: readonly V[], subject: View): StateObject | undefined;
}

export interface StateObject {
  readonly uid: string;
  readonly text: string;
  /** Its kind, namespace and name, for a message. */
  readonly title: string;
}

/**
 * The stored format, which every later release must read. As JSON it also has `version`, which is 1, and `writer`, a
 * random name of the run that wrote it. In each `unknown`, `{"$":"scope"}` is the scope,
 * `{"$":"error","name","message"}` an Error, and a key's own leading `$` is doubled.
 */
export interface StoredState {
  readonly state: StateValue;
  /** By history state, the ids of the states that it remembers. */
  readonly history: Readonly<Record<string, readonly string[]>>;
  readonly context: unknown;
  /** The subject's, when the machine last heard of a change. */
  readonly generation?: number;
  readonly published?: { readonly desired: unknown; readonly generation?: number };
  /** Those that may not have run yet, in order. */
  readonly actions: readonly StoredAction[];
  readonly steps: readonly StoredStep[];
  readonly timers: readonly StoredTimer[];
  /** The ids of the active states' steps and `after`s that are over. */
  readonly finished: readonly string[];
  /** The number of the latest step. */
  readonly stepCount: number;
}

export interface StoredAction {
  /** An inline action is named `#STATE-ID PLACE INDEX`. */
  readonly name: string;
  readonly event: unknown;
  readonly params?: unknown;
  /** Default: the machine's. */
  readonly context?: unknown;
  /** The subject's, of which it may speak. */
  readonly generation?: number;
}

export interface StoredStep {
  readonly id: string;
  /** With the Secret's UID, it makes the idempotency key. */
  readonly number: number;
  readonly input?: unknown;
  /** The subject's, when the step began. */
  readonly generation?: number;
}

export interface StoredTimer {
  readonly id?: string;
  readonly event: unknown;
  /** Epoch milliseconds. */
  readonly dueAt: number;
}

/** `writer` makes the text one run's own, though another should store the same state. */
export function textOf(state: StoredState, writer: string): string {
  const text = JSON.stringify({ version: VERSION, writer, ...state });
  const kib = Math.ceil(Buffer.byteLength(text) / 1024);
  if (kib <= LIMIT_KIB) return text;
  const sizeOf = (part: unknown): number => JSON.stringify(part ?? '').length;
  const [largest] = Object.entries(state).reduce((a, b) => (sizeOf(b[1]) > sizeOf(a[1]) ? b : a));
  const message = `the machine's state takes ${kib} KiB, and at most ${LIMIT_KIB} KiB is stored`;
  throw new TerminalError('StateTooLarge', `${message}; its largest part is "${largest}"`);
}

/** No error quotes the text, which may be secret. */
export function parseState({ text, title }: StateObject): StoredState {
  const { version, writer: _, ...state } = parsed(text);
  if (Number(version) > VERSION) {
    const message = `${title} has a state of version ${Number(version)}, and this kube-troupe reads up to ${VERSION}`;
    throw new TerminalError('StateUnreadable', `${message}: upgrade it`);
  }
  const all = (list: unknown, test: (item: Record<string, unknown>) => boolean): boolean =>
    Array.isArray(list) && list.every((item) => isRecord(item) && test(item));
  const whole =
    version === VERSION &&
    (typeof state.state === 'string' || isRecord(state.state)) &&
    [state.context, state.history, state.published ?? {}].every(isRecord) &&
    all(state.actions, ({ name, event }) => typeof name === 'string' && isRecord(event)) &&
    all(state.steps, ({ id, number }) => typeof id === 'string' && Number.isInteger(number)) &&
    all(state.timers, ({ event, dueAt }) => isRecord(event) && typeof dueAt === 'number') &&
    Array.isArray(state.finished) &&
    Number.isInteger(state.stepCount);
  if (whole) return state as unknown as StoredState;
  throw new TerminalError(
    'StateUnreadable',
    `${title} holds no machine's state: restore it, or delete it to start anew`,
  );
}

function parsed(text: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(text) as object) };
  } catch {
    return {};
  }
}
