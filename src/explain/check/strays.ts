import { isHeadless } from '../../endpoints/pods/service-traits.ts';
import type { Service } from '../../kube/kinds/service.ts';
import type { Finding } from '../../runtime/explanation.ts';
import { type Backend, isJob, titleOf, titlesOf } from './backend.ts';
import type { Subject } from './subject.ts';
import { offers, portsOf, portsText } from './target-ports.ts';

const IDENTITY_KEYS = ['app', 'app.kubernetes.io/name', 'component', 'app.kubernetes.io/component'];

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
  const portless = others.filter((each) => !isJob(each));
  const ports = portsText(portless.flatMap(({ model }) => portsOf(model)));
  return [
    ...finding(others.filter(isJob), 'whose Pods become endpoints while they run'),
    ...finding(portless, ports ? `which declares only ${ports}` : 'which declares no port'),
    ...finding(unrelated, 'which runs other images under another name'),
  ];
}

/** A canary shares its stable twin's name labels, or its image. */
function isUnrelated({ model: a }: Backend, { model: b }: Backend): boolean {
  if (!a.wiring || !b.wiring || a.wiring.images[0] === b.wiring.images[0]) return false;
  return IDENTITY_KEYS.some((key) => {
    const [mine, theirs] = [a.metadata.labels[key], b.metadata.labels[key]];
    return mine && theirs && !mine.startsWith(theirs) && !theirs.startsWith(mine);
  });
}
