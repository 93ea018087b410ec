import { hasLabels, type Labels, labelOf } from '../../base/labels.ts';
import { isHeadless } from '../../endpoints/pods/service-traits.ts';
import type { View } from '../../kube/kind.ts';
import { podKind } from '../../kube/kinds/pod.ts';
import type { Finding, Severity } from '../../runtime/explanation.ts';
import { workloadKinds } from '../kinds/workload.ts';
import { isTypo } from '../look-alike.ts';
import { missesOf, nearMiss } from '../near-miss.ts';
import { naturalOrder, selectorText, some } from '../wording.ts';
import { type Backend, groupPods, isJob, labelsFor, titleOf } from './backend.ts';
import { LabelIndex } from './label-index.ts';
import { MOST_CANDIDATES, Namespace } from './namespace.ts';
import { readyElsewhere } from './readiness.ts';
import { asSelector, SELECTOR_ANNOTATION, selectorOf } from './selector.ts';
import type { Subject } from './subject.ts';
import { offers, portsOf } from './target-ports.ts';

/** How strong the signs are that the selector was meant for a workload. */
const [UNLIKELY, POSSIBLE, LIKELY, SURE] = [0, 1, 2, 3];

/** Label keys by which the members of a StatefulSet commonly tell who leads, and which they set themselves. */
const ROLE_KEY = /role|leader|active|primary|master/i;

interface Nearest {
  readonly backend: Backend;
  readonly likelihood: number;
  readonly how: string;
  /** Another Service selects it, and it only lacks labels, as those that a leader gives itself. */
  readonly labelledLater: boolean;
}

/** `NoPodsSelected` and `OtherNamespace` */
export function nothingSelected(subject: Subject): Finding[] {
  const { service, namespace, backends, world } = subject;
  const { metadata, spec } = service;
  if (!backends.every(isJob) || !selectorOf(service) || (!world.fromFiles && !world.knows(podKind))) return [];
  const nearest = spec.selector && nearestTo(spec.selector, subject);
  // A Job may have a Service of its own.
  if (backends.length > 0 && nearest?.likelihood !== SURE) return [];
  const text = spec.selector ? selectorText(spec.selector) : metadata.annotations?.[SELECTOR_ANNOTATION];
  const where = namespace.showsPods ? `No Pod in namespace ${metadata.namespace}` : 'No Pod template in the input';
  const likelihood = nearest?.likelihood ?? UNLIKELY;
  const intended = nearest?.labelledLater || (isHeadless(service) && likelihood < SURE);
  const inFiles: Severity = likelihood === SURE ? 'error' : likelihood === LIKELY ? 'warning' : 'info';
  const severity =
    readyElsewhere(subject) > 0 ? 'info' : !namespace.showsPods ? inFiles : intended ? 'warning' : 'error';
  const otherwise = namespace.showsPods
    ? 'Deploy its workload, correct the selector, or delete the Service.'
    : 'That is in order if an operator or another file makes its Pods.';
  const finding: Finding = {
    severity,
    reason: 'NoPodsSelected',
    message: `${where} matches the selector ${text}${backends.length > 0 ? ", but for a Job's" : ''}.${nearest ? ` The nearest is ${titleOf(nearest.backend)}: ${nearest.how}.` : ''}`,
    cure: likelihood >= LIKELY ? "Make the selector and the Pod template's labels agree." : otherwise,
  };
  return [finding, ...(spec.selector && likelihood < SURE ? otherNamespaces(spec.selector, subject) : [])];
}

function nearestTo(selector: Labels, { service, namespace }: Subject): Nearest | undefined {
  const { index, byName, unclaimed } = namespace.once('candidates', () => {
    const running = groupPods(namespace.pods.all.filter(({ finished }) => !finished));
    const all = [...namespace.templates.all, ...running].filter((each) => !isJob(each));
    return {
      index: new LabelIndex(all, ({ model }) => model.metadata.labels),
      byName: new Map(all.toReversed().map((each) => [each.name, each])),
      unclaimed: all.filter(({ model }) => namespace.servicesOf(model).length === 0).slice(0, MOST_CANDIDATES),
    };
  });
  const sharing = Object.entries(selector).flatMap((pair) => firstOf(index.having(...pair)));
  const namesakes = [service.metadata.name, ...Object.values(selector)].flatMap((name) => byName.get(name) ?? []);
  const judged = [...new Set([...namesakes, ...unclaimed, ...sharing])].map((backend) => {
    const { model, workload, name } = backend;
    const labels = labelsFor(backend, asSelector(selector));
    const misses = missesOf(labels, selector);
    const free = namespace.servicesOf(model).length === 0;
    const differs = misses.some(({ key }) => labelOf(labels, key) !== undefined);
    const misplaced = workload !== undefined && hasLabels(workload.metadata.labels, selector);
    const near = nearMiss(labels, selector) !== undefined;
    const fits = service.spec.ports.some((port) => offers(model, port));
    const typo = misses.every(
      ({ key, slip }) => slip && isTypo(labels[key] ?? selector[key] ?? '', selector[key] ?? ''),
    );
    const sure =
      (name === service.metadata.name && (free || differs)) || (free && (misplaced || typo || (near && fits)));
    const likely =
      (fits && differs && (near || free)) || (free && portsOf(model).length === 0 && misses.every(({ slip }) => slip));
    // Another kind's operator may add the labels that are missing.
    const unsure = workload && !differs && !workloadKinds.some(({ kind }) => kind === workload.kind);
    const elects =
      backend.kind === 'StatefulSet' &&
      !differs &&
      !misplaced &&
      misses.every(({ key, slip }) => !slip && ROLE_KEY.test(key));
    return {
      backend,
      misses: misses.length,
      likelihood: unsure || (elects && near) ? POSSIBLE : sure ? SURE : likely ? LIKELY : near ? POSSIBLE : UNLIKELY,
      how: misplaced
        ? 'the labels are on the workload itself, not in spec.template.metadata.labels'
        : misses.map(({ how }) => how).join('; '),
      labelledLater: near && (elects || !free) && !differs,
      worthNaming: near || sure || likely || (free && differs),
    };
  });
  return judged
    .filter(({ misses, worthNaming }) => misses > 0 && worthNaming)
    .sort((a, b) => b.likelihood - a.likelihood || a.misses - b.misses)[0];
}

function firstOf<T>(items: Iterable<T>): T[] {
  const first: T[] = [];
  for (const item of items) if (first.push(item) === MOST_CANDIDATES) break;
  return first;
}

const everywhere = new WeakMap<object, LabelIndex<{ title: string; labels: Labels }>>();

/** In a cluster, a namesake in another namespace is ordinary: it has a Service of its own. */
function otherNamespaces(selector: Labels, { world }: Subject): Finding[] {
  if (!world.fromFiles) return [];
  let index = everywhere.get(world);
  if (!index) {
    const kinds = [podKind, ...workloadKinds, ...(world.otherWorkloadKinds ?? [])].filter((kind) => world.knows(kind));
    const names = new Set(
      kinds.flatMap((kind) => Array.from(world.storeOf<View>(kind).all(), ({ metadata }) => metadata.namespace)),
    );
    const unclaimed = [...names].flatMap((name) => {
      const other = Namespace.in(world, name);
      return [...other.templates.all, ...groupPods(other.pods.all)]
        .filter(({ model }) => other.servicesOf(model).length === 0)
        .map((each) => ({ title: `${each.kind} ${name}/${each.name}`, labels: each.model.metadata.labels }));
    });
    everywhere.set(world, (index = new LabelIndex(unclaimed, ({ labels }) => labels)));
  }
  const fitting = index.candidates(Object.entries(selector)).filter(({ labels }) => hasLabels(labels, selector));
  if (fitting.length === 0) return [];
  const message = `The selector fits ${some(fitting.map(({ title }) => title).sort(naturalOrder))}, but a Service selects only in its own namespace.`;
  return [
    {
      severity: 'warning',
      reason: 'OtherNamespace',
      message,
      cure: 'Put both in one namespace. If one names none, give troupe the -n with which it is applied.',
    },
  ];
}
