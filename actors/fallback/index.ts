import {
  type ActorScope,
  type ActorType,
  defineActor,
  type EndpointSlice,
  endpointSliceKind,
  endpointSlices,
  type Finding,
  type InputKit,
  type Kind,
  type Service,
  serviceKind,
} from 'kube-troupe';
import { DEFAULT_HOLD_SECONDS, type Recovered } from '../service/hold.ts';
import { SELECTOR_ANNOTATION } from '../service/stock-source.ts';
import { fallbackNameOf, holdMsOf } from './annotations.ts';
import { chainOf } from './chain.ts';
import { canServe, coverFor, hasReady, isCover, MANAGER, type SlicesOf } from './cover.ts';
import { fallbackMachine } from './machine.ts';
import { misfitsOf } from './misfits.ts';

export interface FallbackOptions {
  /** Default: 100. */
  readonly maxEndpointsPerSlice?: number;
  /** An object of this kind becomes the Service of its name, so `check` does not call that one missing. */
  readonly makesServices?: Kind;
}

const DRAINING = { ready: false, serving: true, terminating: true };

/** The index is built for the first actor, so a cluster without the annotation has none. */
const inputs = ({ indexed }: InputKit<Service>) => ({
  slices: indexed(endpointSliceKind, ({ metadata: { namespace, labels } }) => [
    `${namespace}/${labels['kubernetes.io/service-name'] ?? ''}`,
  ]),
});

/**
 * Publishes another Service's ready endpoints while a Service has none of its own. It goes by slices alone, as kube-proxy
 * does, and so works whoever writes them.
 */
export function fallbackType({ maxEndpointsPerSlice: limit = 100, makesServices }: FallbackOptions = {}): ActorType {
  return defineActor({
    name: 'fallback',
    subject: serviceKind,
    filter: (service) => fallbackNameOf(service) !== undefined,
    inputs,
    owns: { slices: endpointSlices({ managedBy: MANAGER, limit }) },
    states: fallbackMachine,
    context: (): { warned: readonly string[] } => ({ warned: [] }),
    desired(scope) {
      const { subject, context, send, event } = scope;
      const { misfits, serves, unlisted, covered, endpoints, from } = survey(scope, scope.owned.slices);
      for (const { reason, message } of misfits)
        if (!context.warned.includes(message)) event('Warning', reason, message);
      context.warned = misfits.map(({ message }) => message);

      const before = scope.state.fallback;
      const recovered: Recovered = { type: 'recovered', holdMs: holdMsOf(subject) ?? DEFAULT_HOLD_SECONDS * 1000 };
      if (endpoints.length === 0) send(serves ? 'notNeeded' : 'noneReady');
      else if (serves) send(recovered);
      else if (unlisted) send('unlisted');
      else send(covered ? 'published' : 'needed');

      const state = scope.state.fallback;
      if (before === 'switching' && state === 'covering')
        event('Normal', 'FailedOver', `It has no ready endpoint, so those of ${from.join(' and ')} take its traffic.`);
      if (before === 'returning' && state === 'standingBy')
        event('Normal', 'FailedBack', 'Its own endpoints have stayed ready, and take all of its traffic again.');
      if (state === 'standingBy' || state === 'uncovered') return { slices: 'removed' };
      return { slices: state === 'returning' ? endpoints.map((each) => ({ ...each, ...DRAINING })) : endpoints };
    },
    explain(scope, surroundings) {
      const { misfits, missing, covered, from } = survey(scope, scope.owned.slices);
      const message = `The fallback ${from.join(' and ')} takes its traffic, until its own endpoints have stayed ready.`;
      const active: Finding[] = covered && from[0] ? [{ severity: 'warning', reason: 'FallbackActive', message }] : [];
      const isComing = makesServices && surroundings.objects(makesServices).has(missing);
      const covers = isComing ? ['FallbackNotFound'] : [];
      return { findings: [...active, ...misfits.filter(({ reason }) => !covers.includes(reason))], covers };
    },
  });
}

/** The actor wakes when a Service of its chain gains or loses a slice, but for a change of one only while it needs that. */
function survey(
  { subject, namespace, inputs: { slices }, lookUp }: ActorScope<Service, ReturnType<typeof inputs>>,
  owned: readonly EndpointSlice[],
) {
  const listed: SlicesOf = ({ metadata }) => slices.get(`${namespace}/${metadata.name}`);
  const followed: SlicesOf = (service) =>
    listed(service).flatMap(({ metadata }) => lookUp(endpointSliceKind, metadata.name) ?? []);
  const chain = chainOf(subject, (name) => lookUp(serviceKind, name));
  const own = followed(subject);
  const serves = own.some((slice) => canServe(subject, slice));
  // Whoever publishes a Service's Pods writes a slice even for none.
  const selects = subject.spec.selector ?? subject.metadata.annotations?.[SELECTOR_ANNOTATION];
  const unlisted = selects !== undefined && own.every(isCover);
  // By its own last write, or by the watch, which may have yet to show that.
  const covered = [...owned, ...own.filter(isCover)].some(hasReady);
  const needed = subject.spec.type !== 'ExternalName' && (covered || !serves);
  const cover = coverFor(subject, needed ? chain.links : [], followed);
  const missing = chain.broken?.why === 'missing' ? chain.broken.name : '';
  return { misfits: misfitsOf(subject, chain, listed), missing, serves, unlisted, covered, ...cover };
}
