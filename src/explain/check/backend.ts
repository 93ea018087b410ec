import type { LabelSelector } from '../../base/label-selector.ts';
import type { Labels } from '../../base/labels.ts';
import type { WiredPod } from '../kinds/wired-pod.ts';
import type { Workload } from '../kinds/workload.ts';
import { some } from '../wording.ts';

/** Pods that are alike: those that run for one workload, or those that a template would make. */
export interface Backend {
  /** Of the workload, or of a Pod that has none. */
  readonly kind: string;
  readonly name: string;
  /** One of the Pods, or the template. */
  readonly model: WiredPod;
  /** Empty for a template. */
  readonly pods: readonly WiredPod[];
  /** For a workload's template. */
  readonly workload?: Workload;
}

const POD_NAME = 'statefulset.kubernetes.io/pod-name';
const POD_INDEX = 'apps.kubernetes.io/pod-index';
const JOB_NAMES = ['job-name', 'batch.kubernetes.io/job-name'];
/** Labels that controllers derive from a workload's name. */
export const DERIVED_KEYS: readonly string[] = [POD_NAME, POD_INDEX, ...JOB_NAMES];

export function titleOf({ kind, name }: Pick<Backend, 'kind' | 'name'>): string {
  return `${kind}/${name}`;
}

export function titlesOf(backends: readonly Backend[]): string {
  return some([...new Set(backends.map(titleOf))], 3);
}

export function isJob({ kind }: Backend): boolean {
  return kind === 'Job' || kind === 'CronJob';
}

export function groupPods(pods: readonly WiredPod[]): Backend[] {
  const groups = new Map<unknown, Backend & { pods: WiredPod[] }>();
  for (const pod of pods) {
    const key = pod.wiring?.owner ? pod.wiring : pod.wiring ? pod : pod.ports;
    if (!groups.has(key)) groups.set(key, { ...makerOf(pod), model: pod, pods: [] });
    groups.get(key)?.pods.push(pod);
  }
  return [...groups.values()];
}

function makerOf({ wiring, metadata: { name, labels } }: WiredPod): Pick<Backend, 'kind' | 'name'> {
  const { owner } = wiring ?? {};
  if (owner?.kind !== 'ReplicaSet') return owner && owner.kind !== 'Node' ? owner : { kind: 'Pod', name };
  const rolloutHash = labels['rollouts-pod-template-hash'];
  const suffix = `-${rolloutHash ?? labels['pod-template-hash']}`;
  if (!owner.name.endsWith(suffix)) return owner;
  return { kind: rolloutHash ? 'Rollout' : 'Deployment', name: owner.name.slice(0, -suffix.length) };
}

/** The labels of the one of a backend's Pods that comes closest to the selector. */
export function labelsFor({ kind, name, model, workload }: Backend, selector: LabelSelector): Labels {
  if (!workload) return model.metadata.labels;
  const wanted = (key: string): string | undefined => selector.find((each) => each.key === key)?.values[0];
  const labels = { ...model.metadata.labels };
  // In a cluster, its Pods show which values it has chosen.
  for (const key of workload.metadata.uid ? [] : workload.added) labels[key] = wanted(key) ?? '';
  if (kind === 'Job') for (const key of JOB_NAMES) labels[key] = name;
  if (kind !== 'StatefulSet') return labels;
  const ordinal = /\d+$/.exec(wanted(POD_INDEX) ?? wanted(POD_NAME) ?? '')?.[0] ?? '0';
  return { ...labels, [POD_NAME]: `${name}-${ordinal}`, [POD_INDEX]: ordinal };
}
