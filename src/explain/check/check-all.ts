import { MultiMap } from '../../base/multi-map.ts';
import { MANAGED_BY_LABEL } from '../../endpoints/slices/slice-labels.ts';
import { objectKey, type SubjectName } from '../../kube/kind.ts';
import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import { type Service, serviceKind } from '../../kube/kinds/service.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import type { Finding, Row, Severity } from '../../runtime/explanation.ts';
import { unownedFinalizers } from '../../runtime/finalizer.ts';
import { findActors } from '../../runtime/root/rehearse.ts';
import { explainActor } from '../explain-actor.ts';
import type { Inventory } from '../inventory.ts';
import { count, naturalOrder, some } from '../wording.ts';
import { findingsOf, problemsAround, subjectOf } from './check-service.ts';
import { Namespace } from './namespace.ts';
import { about, type Problem, worstFirst } from './problem.ts';
import { readyIn } from './published.ts';
import { readyElsewhere, servingOf } from './readiness.ts';
import { routes } from './routes.ts';
import { selectorOf } from './selector.ts';
import type { Subject } from './subject.ts';

export interface CheckedService extends SubjectName {
  /** The worst of its problems, notes aside. */
  readonly status: Exclude<Severity, 'info'> | 'ok';
  /** Its ready endpoints, as far as the input shows any. */
  readonly ready: number;
  /** Given where several environments may have a Service of its name. */
  readonly file?: string;
}

export interface Report {
  readonly services: readonly CheckedService[];
  readonly findings: readonly Problem[];
}

/** Which Services to check. Default: all. For a single one, the types' rows are worked out too. */
export interface Scope {
  readonly namespace?: string;
  readonly name?: string;
}

/** Runs the rules and the types' own explanations over an inventory. `check` and `explain` both print its answer. */
export async function checkAll(
  types: readonly ActorType[],
  inventory: Inventory,
  scope: Scope = {},
): Promise<Report & { readonly rows: readonly Row[] }> {
  const actors = new MultiMap<Actor>();
  const names = new MultiMap<string>();
  for (const { metadata } of inventory.storeOf(serviceKind).all()) names.add(metadata.namespace, metadata.name);
  const only = scope.name === undefined ? undefined : { namespace: scope.namespace ?? '', name: scope.name };
  for (const actor of findActors(types, inventory.storeOf, only)) {
    actors.add(objectKey(actor.namespace, actor.name), actor);
    if (makesService(actor)) names.add(actor.namespace, actor.name);
  }

  const checked: Omit<CheckedService, 'status'>[] = [];
  const problems: Problem[] = [...inventory.notes];
  let rows: Row[] = [];
  for (const namespaceName of scope.namespace ? [scope.namespace] : inventory.namespaces().sort(naturalOrder)) {
    const namespace = Namespace.in(inventory, namespaceName);
    for (const name of [...names.get(namespaceName)].sort(naturalOrder)) {
      if (only && name !== only.name) continue;
      const own = [...actors.get(objectKey(namespaceName, name))];
      const parts = await Promise.all(own.map((actor) => explainActor(actor, inventory, only !== undefined)));
      const said = parts.flatMap(({ findings }) => findings);
      const maker = own.find(makesService);
      const stored = namespace.source.objects(serviceKind).get(name);
      const metadata = stored?.metadata ?? maker?.subject?.metadata;
      if (!metadata) continue;
      const subject = stored && subjectOf(stored, inventory, namespace);
      const findings = subject ? merged(subject, said, types, maker) : [unmade(maker), ...said];
      problems.push(...about((stored ? serviceKind : maker?.type.subject)?.kind ?? '', metadata, findings, metadata));
      checked.push({ namespace: namespaceName, name, ready: subject ? readyOf(subject) : 0 });
      rows = rows.concat(...parts.map((part) => part.rows));
    }
    for (const problem of problemsAround(namespace, inventory)) problems.push(problem);
  }
  // A Gateway API route may be in another namespace than its Service.
  for (const other of only ? inventory.namespaces().filter((each) => each !== only.namespace) : [])
    for (const problem of routes(Namespace.in(inventory, other), inventory)) problems.push(problem);

  const inScope = ({ object, service }: Problem): boolean =>
    !object ||
    (only
      ? service === objectKey(only.namespace, only.name)
      : !scope.namespace || object.namespace === scope.namespace);
  const findings = worstFirst(problems.filter(inScope)).map((problem) =>
    problem.file ? problem : { ...problem, ...inventory.placeOf(problem.object) },
  );
  const worst = new Map(findings.toReversed().map(({ service, severity }) => [service, severity]));
  const services = checked.map(({ namespace, name, ready }): CheckedService => {
    const severity = worst.get(objectKey(namespace, name)) ?? 'info';
    return { namespace, name, status: severity === 'info' ? 'ok' : severity, ready };
  });
  return { services, findings, rows };
}

/** Another kind's actor may have yet to make the Service. */
function makesService({ type, wanted }: Actor): boolean {
  return wanted && type.explain !== undefined && Object.values(type.owns).some(({ kind }) => kind === serviceKind);
}

function unmade(maker: Actor | undefined): Finding {
  const message = `The Service does not exist yet: the ${maker?.type.name} type makes it, in alongside or replace mode.`;
  return { reason: 'NoService', message };
}

function readyOf(subject: Subject): number {
  const { service, namespace } = subject;
  if (!selectorOf(service) || !namespace.showsPods) return readyIn(namespace.slicesOf(service.metadata.name));
  return servingOf(subject).length + readyElsewhere(subject);
}

/** The rules know more of a selector than a type does, and a type more of the endpoints that it publishes otherwise. */
function merged(
  subject: Subject,
  said: readonly Finding[],
  types: readonly ActorType[],
  maker: Actor | undefined,
): Finding[] {
  const { service, namespace } = subject;
  const selects = selectorOf(service) !== undefined;
  const kept = said.filter(({ reason }) => !selects || reason !== 'NoPodsSelected');
  const told = new Set(selects ? [] : kept.map(({ reason }) => reason));
  return [
    ...findingsOf(subject).filter(({ reason }) => !told.has(reason)),
    ...(selects || maker ? [] : sourceOf(service)),
    ...kept,
    ...unownedFinalizers(service, types),
    ...otherManagers(namespace.slicesOf(service.metadata.name), types),
  ];
}

function sourceOf({ spec }: Service): Finding[] {
  if (spec.type === 'ExternalName') {
    const message = `No Pod is published for a Service of type ExternalName${spec.selector ? ': its selector is ignored' : ''}.`;
    return [{ reason: 'ExternalName', message }];
  }
  const message =
    'The Service has no spec.selector, so it gets only the endpoints that something else publishes: an Endpoints object of its name, or EndpointSlices labelled with it.';
  return [{ reason: 'NoSelector', message }];
}

function otherManagers(slices: readonly EndpointSlice[], types: readonly ActorType[]): Finding[] {
  const managers = types
    .flatMap(({ owns }) => Object.values(owns))
    .flatMap(({ manager, borrowed }) => (!borrowed && manager) || []);
  const foreign = slices.filter(
    ({ metadata }) => !metadata.deletionTimestamp && !managers.includes(metadata.labels[MANAGED_BY_LABEL] ?? ''),
  );
  return [...new Set(foreign.map(({ metadata }) => metadata.labels[MANAGED_BY_LABEL]))].map((manager) => {
    const theirs = foreign.filter(({ metadata }) => metadata.labels[MANAGED_BY_LABEL] === manager);
    const endpoints = count(
      theirs.reduce((sum, slice) => sum + slice.endpoints.length, 0),
      'endpoint',
    );
    const names = some(theirs.map(({ metadata }) => metadata.name));
    const who = manager ? `The manager ${manager}` : 'Someone who sets no managed-by label';
    return { reason: 'OtherManager', message: `${who} publishes ${endpoints} for this Service, in ${names}.` };
  });
}
