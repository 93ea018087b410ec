import { firstFew } from '../../base/first-few.ts';
import type { Places, ServiceCause } from '../../endpoints/outage.ts';
import { placesText } from '../../endpoints/places-text.ts';
import { targetPortOf } from '../../endpoints/pods/endpoints-of-pod.ts';
import { causesText, type RootCause, rootCauses } from '../../endpoints/pods/root-cause.ts';
import { zoneOf } from '../../endpoints/slices/hints/zone-capacity.ts';
import { type Node, nodeKind } from '../../kube/kinds/node.ts';
import { type Pod, podKind } from '../../kube/kinds/pod.ts';
import { type Service, serviceKind } from '../../kube/kinds/service.ts';
import type { Store } from '../../kube/store.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import { Each } from '../../runtime/actor/each.ts';
import { makeScope } from '../../runtime/actor/make-scope.ts';
import type { Row } from '../../runtime/explanation.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';
import { concealFor } from '../log/conceal-for.ts';
import { selectedPods, slicesOf } from './backends-of.ts';

export interface Diagnosis {
  readonly cause: ServiceCause;
  /** `fault`: something has failed. `wait`: Pods may yet come right, or show a fault. `other`: it has no Pods. */
  readonly shows: 'fault' | 'wait' | 'other';
  /** When the last of its unready Pods turned so, if they say. */
  readonly unreadySince?: number;
}

/** A Pod that cannot be scheduled may only be waiting for an autoscaler. */
const WAITS: readonly RootCause['reason'][] = [
  'Unschedulable',
  'ReadinessProbe',
  'ReadinessGate',
  'Starting',
  'NotReady',
  'Terminating',
];
const LONGEST = 500;

const isOfNodes = ({ reason }: RootCause): boolean => reason === 'NodeNotReady';

/** Says from the caches why an actor's endpoints are not ready. It costs as much as the actor has endpoints. */
export class Causes {
  readonly #runtime: Runtime;
  readonly #nodes: Store<Node> | undefined;
  /** Those that have a ready Node. Undefined once a Node has changed. */
  #liveZones: Set<string> | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    const readsNodes = [...runtime.pools.values()].some(({ type }) => type.kinds.includes(nodeKind));
    this.#nodes = readsNodes ? runtime.caches.storeOf(nodeKind) : undefined;
    this.#nodes?.subscribe(() => (this.#liveZones = undefined));
  }

  of(actor: Actor): Diagnosis {
    const selected = selectedPods(actor);
    const pods = (selected.length > 0 ? selected : this.#listedPods(actor)).filter(({ finished }) => !finished);
    return pods.length > 0 ? this.#ofPods(actor, pods) : { cause: this.#told(actor), shows: 'other' };
  }

  /** One of its Pods is being deleted from a Node that is not ready, and so stays. */
  isStranded(actor: Actor): boolean {
    return selectedPods(actor).some(
      ({ terminating, finished, nodeName }) =>
        terminating && !finished && this.#nodes?.get('', nodeName)?.ready === false,
    );
  }

  /** Frozen slices follow the Pods that they list. */
  #listedPods(actor: Actor): Pod[] {
    if (!actor.type.kinds.includes(podKind)) return [];
    const pods = this.#runtime.caches.storeOf(podKind).in(actor.namespace);
    const targets = slicesOf(actor).flatMap(({ endpoints }) => endpoints.map(({ targetRef }) => targetRef));
    return [...new Set(targets.flatMap((target) => (target?.kind === 'Pod' && pods.get(target.name ?? '')) || []))];
  }

  #ofPods(actor: Actor, pods: readonly Pod[]): Diagnosis {
    const nodeOf = (name: string): Node | null | undefined => this.#nodes && (this.#nodes.get('', name) ?? null);
    const staying = pods.filter(({ terminating }) => !terminating);
    // A ready Pod whose Node is gone is no endpoint.
    const judged = (staying.length > 0 ? staying : pods).map((pod) =>
      pod.ready && nodeOf(pod.nodeName) === null ? { ...pod, ready: false } : pod,
    );
    const causes = rootCauses(judged, nodeOf);
    const [first] = causes;
    if (!first) return { cause: unusable(actor, judged), shows: 'fault' };
    const stranded = new Set(causes.find(isOfNodes)?.pods);
    const places = this.#placesOf(judged.filter(({ metadata }) => stranded.has(metadata.name)));
    const message = causesText(
      causes.map((it) => (places && isOfNodes(it) ? { ...it, message: placesText(places) } : it)),
    );
    const changedAt = judged.reduce((last, pod) => (pod.ready ? last : Math.max(last, pod.readyChangedAt)), 0);
    return {
      cause: { reason: first.reason, message, cure: first.cure, ...(isOfNodes(first) && { places }) },
      shows: WAITS.includes(first.reason) ? 'wait' : 'fault',
      unreadySince: changedAt > 0 ? changedAt * 1000 : undefined,
    };
  }

  #placesOf(pods: readonly Pod[]): Places | undefined {
    const store = this.#nodes;
    if (!store || pods.length === 0) return undefined;
    const live = (this.#liveZones ??= new Set([...store.all()].filter(({ ready }) => ready).map(zoneOf)));
    const [zones, nodes] = [new Set<string>(), new Set<string>()];
    for (const { nodeName } of pods) {
      const node = store.get('', nodeName);
      const zone = node && zoneOf(node);
      if (zone && !live.has(zone)) zones.add(zone);
      else nodes.add(nodeName);
    }
    return { zones: [...zones].sort(), nodes: [...nodes].sort() };
  }

  /** What a type without Pods says of its candidates. */
  #told(actor: Actor): ServiceCause {
    const unready = rowsOf(actor).filter(({ ready }) => !ready);
    const each = unready.map(({ name, message }) => `${name}: ${message.replace(/\.$/, '')}`).sort();
    const text = firstFew(each, 2).join('; ') || 'its addresses are listed as not ready';
    const message = concealFor(this.#runtime, actor.id, text).slice(0, LONGEST);
    return { reason: unready[0]?.reason ?? 'NotReady', message };
  }
}

/** The inspector reports an `explain` that throws. */
function rowsOf(actor: Actor): readonly Row[] {
  const surroundings = { objects: () => new Map(), knows: () => false, summaries: {} };
  try {
    return actor.type.explain?.(makeScope(actor, new Each(), new AbortController(), {}), surroundings).rows ?? [];
  } catch {
    return [];
  }
}

/** Its Pods are ready, and yet they serve nobody. */
function unusable({ type, subject }: Actor, pods: readonly Pod[]): ServiceCause {
  const ports = type.subject === serviceKind && subject ? (subject as Service).spec.ports : [];
  const lacking = ports.filter((port) => pods.some((pod) => targetPortOf(port, pod.ports) === undefined));
  if (lacking.length === 0) return { reason: 'NoAddress', message: 'ready Pods have no address that it can use' };
  const message = `ready Pods have no port named ${lacking.map(({ targetPort }) => targetPort).join(' or ')}`;
  return { reason: 'PortNotFound', message, cure: "Name the container's port so, or correct the targetPort." };
}
