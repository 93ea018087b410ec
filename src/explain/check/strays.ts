import { isHeadless } from '../../endpoints/pods/service-traits.ts';
import type { Service } from '../../kube/kinds/service.ts';
import type { Finding } from '../../runtime/explanation.ts';
import { looksLike } from '../look-alike.ts';
import { type Backend, isJob, titleOf, titlesOf } from './backend.ts';
import type { Subject } from './subject.ts';
import { offers, portsOf, portsText } from './target-ports.ts';

const IDENTITY_KEYS = ['app', 'app.kubernetes.io/name', 'component', 'app.kubernetes.io/component', 'k8s-app'];
/** In a name or as a label's value, it marks one of several versions of a program. */
const VERSION = /(^|-)(canary|stable|baseline|preview|blue|green|v\d+)(-|$)/;

/** The backends that can get traffic. Running Pods stand for their workload's template. */
function active(backends: readonly Backend[]): Backend[] {
  const running = backends.filter(({ pods }) => pods.some(({ finished }) => !finished));
  const titles = new Set(running.map(titleOf));
  const templates = backends.filter(
    (each) => each.pods.length === 0 && each.workload?.replicas !== 0 && !titles.has(titleOf(each)),
  );
  return [...running, ...templates];
}

/** The active backends, less Jobs and workloads that offer none of the Service's ports, where there are others. */
export function meantFor({ spec }: Service, backends: readonly Backend[]): Backend[] {
  const preferring = (all: Backend[], test: (backend: Backend) => boolean): Backend[] =>
    all.some(test) ? all.filter(test) : all;
  const lasting = preferring(active(backends), (each) => !isJob(each));
  const fitting = new Set(lasting.filter(({ model }) => spec.ports.some((port) => offers(model, port))).map(titleOf));
  // Without their wiring, Pods cannot be told apart.
  return preferring(lasting, (each) => fitting.has(titleOf(each)) || !each.model.wiring);
}

/** `SelectorTooBroad` */
export function strays({ service, backends, meant }: Subject): Finding[] {
  const [first] = meant.toSorted(
    (a, b) => Number(b.name === service.metadata.name) - Number(a.name === service.metadata.name),
  );
  if (!first) return [];
  const kept = new Set(meant);
  const others = active(backends).filter((each) => !kept.has(each));
  const unrelated = meant.filter((each) => isUnrelated(each, first));
  // A Pod gets no traffic for a port name that it lacks.
  const reaches = ({ model }: Backend): boolean =>
    isHeadless(service) ||
    service.spec.ports.some((port) => typeof port.targetPort === 'number' || offers(model, port));
  const finding = (found: readonly Backend[], why: string): Finding[] =>
    found.length === 0
      ? []
      : [
          {
            severity: found.some(reaches) ? 'warning' : 'info',
            reason: 'SelectorTooBroad',
            message: `Beside ${titleOf(first)}, it selects ${titlesOf(found)}, ${why}.`,
            cure: `Add a label to the selector that only the Pods of ${titleOf(first)} have.`,
          },
        ];
  const portless = others.filter(
    (each) =>
      !isJob(each) && !(isVersion(each) && portsOf(each.model).length === 0 && looksLike(each.name, first.name)),
  );
  const ports = portsText(portless.flatMap(({ model }) => portsOf(model)));
  return [
    ...finding(others.filter(isJob), 'whose Pods become endpoints while they run'),
    ...finding(portless, ports ? `which declares only ${ports}` : 'which declares no port'),
    ...finding(unrelated, 'which runs other images under another name'),
  ];
}

function isVersion({ name, model }: Backend): boolean {
  return [name, ...Object.values(model.metadata.labels)].some((text) => VERSION.test(text));
}

/** A canary shares its stable twin's image, or else its name labels and some sign that it is a version of it. */
function isUnrelated(one: Backend, other: Backend): boolean {
  const [a, b] = [one, other].map(({ model }) => model.wiring?.images[0]?.split('/').at(-1));
  if (a === undefined || b === undefined || a === b) return false;
  const namedApart = IDENTITY_KEYS.some((key) => {
    const [mine, theirs] = [one.model.metadata.labels[key], other.model.metadata.labels[key]];
    return mine && theirs && !mine.startsWith(theirs) && !theirs.startsWith(mine);
  });
  return namedApart || !(isVersion(one) || isVersion(other) || looksLike(a, b));
}
