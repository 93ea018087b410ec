import { logDrift } from '../drift/log-drift.ts';
import { ApiError } from '../kube/api-error.ts';
import { ConnectionError } from '../kube/connection/connection-error.ts';
import type { ActorId, BusEvents } from '../runtime/bus.ts';
import { rivalMessage } from '../runtime/rivalry.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Log } from './create-log.ts';
import { causeOf, FaultMemory } from './fault-memory.ts';

/** What the log says of the bus's events. A fault gets one line, however many meet it and however often they retry. */
export function logListeners(log: Log, runtime: Runtime): Partial<BusEvents> {
  const faults = new FaultMemory(runtime.clock);
  const types = [...runtime.pools.values()].map(({ type }) => type);
  const listeners: Partial<BusEvents> = {
    root({ from, to }) {
      const before = from.split(',');
      for (const state of to.split(',').filter((leaf) => !before.includes(leaf))) {
        const [, region, name] = state.split('.');
        if (region === 'caches') log.info(name === 'complete' ? 'ready' : 'waiting for caches');
      }
    },
    role({ role, holder }) {
      if (role === 'leader') log.info({ identity: holder }, 'leading');
      else log.warn({ holder }, 'lost the Lease, and stands by');
    },
    rival({ actor, manager, name }) {
      if (faults.meet(`${actor.type} has the rival ${manager}`)) {
        log.warn({ ...fieldsOf(actor), name, manager }, rivalMessage(manager));
      }
    },
    watch({ kind, namespace, status: { phase, error } }) {
      const watch = `${kind.apiVersion}/${kind.plural}/${namespace}`;
      if (phase === 'watching' && faults.release(watch)) log.info({ resource: kind.plural }, 'watching again');
      if (!error || !faults.hold(watch, causeOf(error))) return;
      const readers = types.filter(({ kinds }) => kinds.includes(kind));
      if (error instanceof ApiError && error.status === 404 && readers.every(({ optional }) => optional)) {
        log.debug({ resource: kind.plural }, 'the cluster does not serve this kind yet');
      } else log[levelOf(error)](error.message);
    },
    retry({ actor, outcome }) {
      for (const { error } of outcome.failures) {
        // A conflict is ordinary: the actor reads again and plans anew.
        if (outcome.result === 'stale') log.debug(fieldsOf(actor), error.message);
        else if (faults.meet(causeOf(error))) log[levelOf(error)](fieldsOf(actor), error.message);
      }
    },
    crash({ actor, error, restartInMs }) {
      if (!faults.meet(`${actor.type} crashed: ${error.message}`)) return;
      const fields = { ...fieldsOf(actor), restartInMs: Math.round(restartInMs), stack: error.stack };
      log.error(fields, `an actor crashed: ${error.message}`);
    },
    drift: (event) => logDrift(log.child(fieldsOf(event.actor)), event),
    warning({ message, error }) {
      if (faults.meet(causeOf(error))) log.warn(`${message}: ${error.message}`);
    },
  };
  return log.isLevelEnabled('debug') ? { ...listeners, ...debugListeners(log) } : listeners;
}

/** These are on the hot path, so they are not subscribed unless asked for. */
function debugListeners(log: Log): Partial<BusEvents> {
  return {
    write({ actor, kind, write, name, error, durationMs }) {
      const fields = { verb: write.verb, kind: kind.kind, name, ms: Math.round(durationMs), error: error?.message };
      log.debug({ ...fieldsOf(actor), ...fields }, error ? 'write failed' : 'wrote');
    },
    event: ({ actor, reason, message }) => log.debug({ ...fieldsOf(actor), reason }, message),
  };
}

function fieldsOf({ type, key }: ActorId): object {
  return { type, subject: key };
}

/** An error needs a person; a warning may pass by itself. */
function levelOf(error: Error): 'error' | 'warn' {
  const refused = error instanceof ApiError && [401, 403, 404].includes(error.status);
  return refused || error instanceof ConnectionError ? 'error' : 'warn';
}
