import { type LabelSelector, matchesLabelSelector } from '../../base/label-selector.ts';
import { MultiMap } from '../../base/multi-map.ts';
import { SERVICE_NAME_LABEL } from '../../endpoints/slices/slice-labels.ts';
import type { Kind, Metadata, View } from '../../kube/kind.ts';
import { type EndpointSlice, endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import { podKind } from '../../kube/kinds/pod.ts';
import { type Service, serviceKind } from '../../kube/kinds/service.ts';
import { type Event, eventKind } from '../kinds/event.ts';
import { isManifest, type WiredPod } from '../kinds/wired-pod.ts';
import { type Workload, workloadKinds } from '../kinds/workload.ts';
import type { World } from '../world.ts';
import { type Backend, DERIVED_KEYS, groupPods, labelsFor, titleOf } from './backend.ts';
import { LabelIndex } from './label-index.ts';
import { pairsOf, selectorOf } from './selector.ts';

/** How many objects are tried as what was meant, so that a namespace full of faults is not compared all against all. */
export const MOST_CANDIDATES = 200;

/** What rules can ask of their surroundings: a World, or an `explain` function's. */
export interface Source extends Pick<World, 'knows' | 'fromFiles' | 'otherWorkloadKinds'> {
  objects<V extends View>(kind: Kind<V>): ReadonlyMap<string, V>;
}

/** One namespace as it is now, indexed on demand so that checking all of its Services takes linear time. */
export class Namespace {
  readonly source: Source;
  readonly #memos = new Map<unknown, unknown>();

  constructor(source: Source) {
    this.source = source;
  }

  static in(world: World, name: string): Namespace {
    const { fromFiles, otherWorkloadKinds } = world;
    return new Namespace({
      fromFiles,
      otherWorkloadKinds,
      knows: (kind) => world.knows(kind),
      objects: (kind) => (world.knows(kind) ? world.storeOf(kind).in(kind.namespaced ? name : '') : new Map()),
    });
  }

  /** What `make` gave when the key was first used. */
  once<T>(key: unknown, make: () => T): T {
    if (!this.#memos.has(key)) this.#memos.set(key, make());
    return this.#memos.get(key) as T;
  }

  all<V extends View>(kind: Kind<V>): readonly V[] {
    return this.once(kind, () => [...this.source.objects(kind).values()]);
  }

  /** Those that exist, as opposed to manifests. */
  get pods(): LabelIndex<WiredPod> {
    return this.once('pods', () => {
      const pods = this.all(podKind).filter((pod) => !isManifest(pod));
      return new LabelIndex(pods, ({ metadata }) => metadata.labels);
    });
  }

  /** A Pod that is not here does not exist. */
  get showsPods(): boolean {
    return this.source.fromFiles ? this.pods.all.length > 0 : this.source.knows(podKind);
  }

  /** Those of the workloads, and the Pods that are manifests. */
  get templates(): LabelIndex<Backend> {
    return this.once('templates', () => {
      const kinds = [...workloadKinds, ...(this.source.otherWorkloadKinds ?? [])];
      const manifests = this.all(podKind).filter(isManifest);
      const all: Backend[] = [
        ...templatesOf(kinds.flatMap((kind) => this.all(kind))),
        ...manifests.map((model) => ({ kind: 'Pod', name: model.metadata.name, model, pods: [] })),
      ];
      return new LabelIndex(all.filter(isNoTest), ({ model }) => model.metadata.labels);
    });
  }

  /** The selected Pods that have not completed, and the matching templates, Helm's tests aside. */
  select(selector: LabelSelector): Backend[] {
    const pairs = pairsOf(selector);
    const pods = this.pods
      .candidates(pairs)
      .filter((pod) => pod.detail?.phase !== 'Succeeded' && matchesLabelSelector(selector, pod.metadata.labels));
    const added = this.once(
      'added',
      () => new Set([...DERIVED_KEYS, ...this.templates.all.flatMap(({ workload }) => workload?.added ?? [])]),
    );
    const templates = this.templates
      .candidates(pairs.filter(([key]) => !added.has(key)))
      .filter((template) => matchesLabelSelector(selector, labelsFor(template, selector)));
    return [...groupPods(pods).filter(isNoTest), ...templates];
  }

  backendsOf(service: Service): readonly Backend[] {
    return this.once(service, () => {
      const selector = selectorOf(service);
      return selector ? this.select(selector) : [];
    });
  }

  /** The Services that select a Pod, or a template's model. */
  servicesOf(pod: WiredPod): readonly Service[] {
    const claims = this.once('claims', () => {
      const found = new Map<WiredPod, Service[]>();
      for (const service of this.all(serviceKind)) {
        for (const each of this.backendsOf(service).flatMap(({ pods, model }) => (pods.length > 0 ? pods : model))) {
          if (!found.get(each)?.push(service)) found.set(each, [service]);
        }
      }
      return found;
    });
    return claims.get(pod) ?? [];
  }

  slicesOf(service: string): EndpointSlice[] {
    const byService = this.once('slices', () => {
      const found = new MultiMap<EndpointSlice>();
      for (const slice of this.all(endpointSliceKind))
        found.add(slice.metadata.labels[SERVICE_NAME_LABEL] ?? '', slice);
      return found;
    });
    return [...byService.get(service)];
  }

  /** The last Warning Event that gives a cause for the object's trouble. */
  warningOf(kind: string, { name, uid }: Metadata): string | undefined {
    const last = this.once('events', () => {
      const events = this.all(eventKind).filter(({ message }) => message);
      return new Map<string, Event>(events.sort((a, b) => a.at - b.at).map((event) => [event.about, event]));
    }).get(`${kind}/${name}`);
    return last && (!last.aboutUid || last.aboutUid === uid) ? last.message : undefined;
  }
}

function isNoTest({ model, workload }: Backend): boolean {
  return !model.wiring?.helmTest && !workload?.helmTest;
}

/** A workload stands for those that it controls, and a Rollout for the Deployment whose template it borrows. */
function templatesOf(workloads: readonly Workload[]): Backend[] {
  const byTitle = new Map(workloads.map((each) => [titleOf({ kind: each.kind, name: each.metadata.name }), each]));
  const lenders = new Set(workloads.map(({ borrows }) => byTitle.get(`Deployment/${borrows}`)));
  const failures = new Map(workloads.filter(({ failure }) => failure).map(({ owner, failure }) => [owner, failure]));
  return [...byTitle].flatMap(([title, workload]) => {
    const model = workload.template ?? byTitle.get(`Deployment/${workload.borrows}`)?.template;
    if (!model || byTitle.has(workload.owner ?? '') || (lenders.has(workload) && workload.replicas === 0)) return [];
    const failure = workload.failure || (failures.get(title) ?? '');
    return [{ kind: workload.kind, name: workload.metadata.name, model, pods: [], workload: { ...workload, failure } }];
  });
}
