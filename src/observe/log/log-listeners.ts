import { logDrift } from '../drift/log-drift.ts';
import { logOutage } from '../outages/log-outage.ts';
import { ApiError } from '../../kube/api-error.ts';
import { ConnectionError } from '../../kube/connection/connection-error.ts';
import type { ActorId, BusEvents } from '../../runtime/bus.ts';
import { watchKey } from '../../kube/resource-name.ts';
import type { Kind } from '../../kube/kind.ts';
import { rivalMessage } from '../../runtime/writes/rivalry.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';
import { concealFor, namespaceOf } from './conceal-for.ts';
import type { Log } from './create-log.ts';
import { causeOf, FaultMemory } from './fault-memory.ts';

type Safe = (text: string, actor?: ActorId) => string;

/** What the log says of the bus's events. A fault gets one line, however many meet it and however often they retry. */
export function logListeners(log: Log, runtime: Runtime): Partial<BusEvents> {
  const faults = new FaultMemory(runtime.clock);
  const types = [...runtime.pools.values()].map(({ type }) => type);
  let lastLeader = '';
  const untold = new Map<string, { readonly kind: Kind; readonly error: Error }>();
  const safe: Safe = (text, actor) => concealFor(runtime, actor, text);
  const listeners: Partial<BusEvents> = {
    root({ from, to }) {
      const leader = to.includes('standingBy') ? runtime.leader : '';
      if (![lastLeader, '', runtime.election?.identity].includes(leader))
        log.info({ leader, lease: runtime.election?.name }, 'standing by, as another process leads');
      lastLeader = leader || lastLeader;
      const before = from.split(',');
      for (const state of to.split(',').filter((leaf) => !before.includes(leaf))) {
        const [, region, name] = state.split('.');
        if (region === 'pools') log.info(name === 'ready' ? 'ready' : 'waiting for caches');
      }
    },
    role({ role, holder }) {
      if (role === 'leader') log.info({ identity: holder }, 'leading');
      else log.warn({ holder }, 'lost the Lease, and stands by');
    },
    trouble({ actor, reason, message }) {
      if (faults.meet(`${reason} in ${namespaceOf(actor)}`)) log.warn({ ...fieldsOf(actor), reason }, message);
    },
    rival({ actor, manager, name }) {
      if (faults.meet(`${actor.type} has the rival ${manager}`)) {
        log.warn({ ...fieldsOf(actor), name, manager }, rivalMessage(manager));
      }
    },
    watch({ kind, namespace, status }) {
      const key = watchKey({ kind, namespace });
      if (status.phase === 'watching' && faults.release(key)) {
        log.info({ resource: kind.plural }, 'watching again');
      }
      // An optional type's faults wait until it is known that the cluster serves its kinds.
      if (status.error) untold.set(key, { kind, error: status.error });
      else untold.delete(key);
      const needed = untold.size > 0 ? types.flatMap((type) => (runtime.isAsleep(type) ? [] : type.kinds)) : [];
      for (const [watch, { kind: its, error }] of untold) {
        if (!needed.includes(its)) continue;
        untold.delete(watch);
        if (faults.hold(watch, causeOf(error))) log[levelOf(error)](error.message);
      }
    },
    retry({ actor, outcome }) {
      for (const { error } of outcome.failures) {
        // A conflict is ordinary: the actor reads again and plans anew.
        if (outcome.result === 'stale') log.debug(fieldsOf(actor), safe(error.message, actor));
        else if (faults.meet(causeOf(error))) log[levelOf(error)](fieldsOf(actor), safe(error.message, actor));
      }
    },
    crash({ actor, error, restartInMs }) {
      if (!faults.meet(`${actor.type} crashed: ${causeOf(error)}`)) return;
      const message = safe(error.message, actor);
      // The frames come after the message, and must not be cut off with it.
      const stack = safe(error.stack?.replace(error.message, () => message.slice(0, 200)) ?? '', actor);
      const fields = { ...fieldsOf(actor), restartInMs: Math.round(restartInMs), stack };
      log.error(fields, `an actor crashed: ${message}`);
    },
    drift: (event) => logDrift(log.child(fieldsOf(event.actor)), event),
    outage: (event) => logOutage(log, event),
    warning({ message, error }) {
      if (faults.meet(causeOf(error))) log.warn(`${message}: ${safe(error.message)}`);
    },
  };
  return log.isLevelEnabled('debug') ? { ...listeners, ...debugListeners(log, safe) } : listeners;
}

/** These are on the hot path, so they are not subscribed unless asked for. */
function debugListeners(log: Log, safe: Safe): Partial<BusEvents> {
  return {
    write({ actor, kind, write, name, error, durationMs }) {
      const fields = { ...fieldsOf(actor), verb: write.verb, kind: kind.kind, name, ms: Math.round(durationMs) };
      log.debug({ ...fields, error: error && safe(error.message, actor) }, error ? 'write failed' : 'wrote');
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
