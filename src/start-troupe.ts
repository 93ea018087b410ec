import type { EventEmitter } from 'eventemitter3';
import { InputError } from './base/input-error.ts';
import { connect } from './kube/connection/connect.ts';
import { resolveElection } from './kube/election/election-options.ts';
import type { BusEvents } from './runtime/bus.ts';
import { catchActorsThrows } from './runtime/actor/user-code.ts';
import type { ActorType } from './runtime/actor-type.ts';
import { MODES, type Mode } from './runtime/mode.ts';
import { ObservedRuntime } from './observe/observed-runtime.ts';
import { defaultLeaseName, warnOfCommonLeader } from './own-lease.ts';

export interface TroupeOptions {
  readonly types: readonly ActorType[];
  /** Default: `shadow`, which writes nothing. */
  readonly mode?: Mode;
  /** Default: all. */
  readonly namespaces?: readonly string[];
  /** Default: found as kubectl does. */
  readonly kubeconfig?: string;
  readonly context?: string;
  /** The Lease to hold while writing, or `false` for none. Default: as in `troupe run`. */
  readonly lease?: false | { readonly name?: string; readonly namespace?: string };
}

export type TroupeEvents = Pick<
  BusEvents,
  | 'spawn'
  | 'transition'
  | 'region'
  | 'write'
  | 'crash'
  | 'trouble'
  | 'retire'
  | 'drift'
  | 'outage'
  | 'watch'
  | 'role'
  | 'warning'
>;

export interface Troupe {
  readonly bus: Pick<EventEmitter<TroupeEvents>, 'on' | 'once' | 'off'>;
  /** Resolves once every type has its caches. Rejects if `stop` comes first. Until then, `watch` events say what is wrong. */
  ready(): Promise<void>;
  /** Lets the writes under way finish, frees the Lease and closes the connection. */
  stop(): Promise<void>;
}

/** Runs actor types in this process, with no log, HTTP server or signal handler. No event precedes the promise. */
export async function startTroupe(options: TroupeOptions): Promise<Troupe> {
  const { types, mode = 'shadow', namespaces, kubeconfig, context, lease = {} } = options;
  if (!MODES.includes(mode)) throw new InputError(`"${mode}" is no mode: give ${MODES.join(', ')}`);
  const { transport, podNamespace } = await connect({ kubeconfig, context });
  try {
    const election = lease
      ? resolveElection({ ...lease, name: lease.name ?? defaultLeaseName(types) }, podNamespace)
      : undefined;
    const runtime = new ObservedRuntime({ transport, types, mode, namespaces, election });
    warnOfCommonLeader(runtime, transport);
    const stopCatching = catchActorsThrows();
    const started = new Promise((resolve) => setImmediate(() => resolve(runtime.start())));
    void started.then(() => runtime.ended).then(stopCatching, stopCatching);
    return {
      bus: runtime.bus as Troupe['bus'],
      ready: () => whenReady(runtime),
      async stop() {
        await started;
        await runtime.stop().finally(() => transport.close());
      },
    };
  } catch (error) {
    transport.close();
    throw error;
  }
}

function whenReady(runtime: ObservedRuntime): Promise<void> {
  return new Promise((resolve, reject) => {
    const check = (): void => {
      const { ready, state } = runtime.status;
      if (ready) resolve();
      else if (state === 'stopped') reject(new Error('the runtime stopped before it was ready'));
      else runtime.bus.once('root', () => queueMicrotask(check));
    };
    check();
  });
}
