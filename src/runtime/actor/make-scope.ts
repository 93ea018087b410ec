import type { View } from '../../kube/kind.ts';
import type { Each } from './each.ts';
import type { Host } from './host.ts';
import type { ActorScope } from './scope.ts';

/**
 * The scope for one call of a type's code, or one run of its machine. The host must have a subject, whose last version
 * is kept once it is gone. `extra` may replace any member.
 */
export function makeScope<Extra extends object>(
  host: Host,
  each: Each,
  abort: AbortController,
  extra: Extra,
): ActorScope & Extra {
  let subject = host.subject as View;
  let { mayWrite } = host;
  return {
    namespace: host.namespace,
    name: host.name,
    get subject() {
      if (host.subject?.metadata.uid === subject.metadata.uid) subject = host.subject;
      return subject;
    },
    get inputs() {
      return host.inputs;
    },
    get owned() {
      return host.owned;
    },
    get mayWrite() {
      return (mayWrite &&= host.mayWrite && !abort.signal.aborted);
    },
    get signal() {
      return abort.signal;
    },
    get now() {
      return host.clock.now();
    },
    event: (...event) => host.event(...event),
    measure: (metric, value, labels) => host.measure(metric, value, labels),
    lookUp: (kind, name) => host.lookUp(kind, name),
    each(selection, work, dependsOn) {
      if (typeof selection?.all !== 'function')
        throw new TypeError('each() takes an input from selected() or prefixed()');
      const { inputs } = host;
      const input = Object.keys(inputs).find((name) => inputs[name] === selection);
      return each.run({ input, wide: host.namespace === '' }, selection, work, dependsOn) as never;
    },
    ...extra,
  } satisfies ActorScope as ActorScope & Extra;
}
