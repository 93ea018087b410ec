import { InputError } from '../base/input-error.ts';
import { type EndpointSlice, endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../kube/kinds/endpoints.ts';
import { nodeKind } from '../kube/kinds/node.ts';
import { type Service, serviceKind } from '../kube/kinds/service.ts';
import { objectKey } from '../kube/kind.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import type { Finding, Row } from '../runtime/explanation.ts';
import type { SubjectName } from '../kube/kind.ts';
import { findActors } from '../runtime/root/rehearse.ts';
import { MANAGED_BY_LABEL, SERVICE_NAME_LABEL } from '../endpoints/slices/slice-labels.ts';
import { explainActor } from './explain-actor.ts';
import type { Inventory } from './inventory.ts';
import { looksLike } from './look-alike.ts';
import { otherNamespaces } from './other-namespaces.ts';
import { verdictOf } from './verdict.ts';
import { count, naturalOrder, some } from './wording.ts';

export interface ServiceExplanation {
  readonly verdict: string;
  readonly pods: readonly Row[];
  readonly findings: readonly Finding[];
}

/** The types that can have something to say about a Service. */
export function explainingTypes(types: readonly ActorType[]): ActorType[] {
  return types.filter(
    (type) => type.explain !== undefined || type.subject === serviceKind || type.subject === endpointsKind,
  );
}

/** Gathers the explanations of all actors of this name. Throws an InputError if there is no such Service. */
export async function explainService(
  types: readonly ActorType[],
  inventory: Inventory,
  subject: SubjectName,
): Promise<ServiceExplanation> {
  const { namespace, name } = subject;
  const actors = findActors(types, inventory.storeOf, subject);
  const stored = inventory.storeOf(serviceKind).get(namespace, name);
  // Another kind's actor may have yet to make the Service.
  const maker = actors.find(
    ({ type, wanted }) => wanted && type.explain && Object.values(type.owns).some(({ kind }) => kind === serviceKind),
  );
  if (!stored && !maker) throw unknownService(subject, [...inventory.storeOf(serviceKind).all()]);
  const service = stored ?? serviceKind.fromJson({ metadata: subject });
  const unmade = {
    reason: 'NoService',
    message: `The Service does not exist yet: the ${maker?.type.name} type makes it, in alongside or replace mode.`,
  };
  const slices = [...inventory.storeOf(endpointSliceKind).in(namespace).values()].filter(
    ({ metadata }) => metadata.labels[SERVICE_NAME_LABEL] === name,
  );
  const parts = await Promise.all(actors.map((actor) => explainActor(actor, inventory)));
  const pods = parts.flatMap(({ rows }) => rows);
  const said = parts.flatMap((part) => part.findings);
  const selectsNone = said.some(({ reason }) => reason === 'NoPodsSelected');
  const needsNodes =
    pods.length > 0 && !selectsNone && actors.some(({ type, wanted }) => wanted && type.kinds.includes(nodeKind));
  const findings = [
    ...(stored ? [] : [unmade]),
    ...(pods.length === 0 && !maker ? selectorFindings(service) : []),
    ...said,
    ...(selectsNone ? otherNamespaces(service, inventory) : []),
    ...otherManagers(slices, types),
    ...gaps(inventory, types, needsNodes),
  ];
  return { verdict: verdictOf(service, pods, findings, slices), pods, findings };
}

function selectorFindings({ spec }: Service): Finding[] {
  if (spec.type === 'ExternalName') {
    const message = `No Pod is published for a Service of type ExternalName${spec.selector ? ': its selector is ignored' : ''}.`;
    return [{ reason: 'ExternalName', message }];
  }
  const message =
    'The Service has no spec.selector, so it gets only the endpoints that something else publishes: an Endpoints object of its name, or EndpointSlices labelled with it.';
  return spec.selector ? [] : [{ reason: 'NoSelector', message }];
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

function gaps({ forbidden, knows }: Inventory, types: readonly ActorType[], needsNodes: boolean): Finding[] {
  const findings: Finding[] = [];
  if (needsNodes && !knows(nodeKind)) {
    const why = forbidden.has(nodeKind) ? 'Reading Nodes is forbidden' : 'The input has no Nodes';
    findings.push({ reason: 'NodesAssumed', message: `${why}, so each Pod's Node is assumed to exist.` });
  }
  for (const [kind, refusal] of forbidden) {
    // An optional type's kinds are refused to most users, whether or not they are installed.
    if (kind === nodeKind || !types.some(({ optional, kinds }) => !optional && kinds.includes(kind))) continue;
    findings.push({ reason: 'Forbidden', message: `${kind.kind} objects are left out of account: ${refusal}` });
  }
  return findings;
}

function unknownService({ namespace, name }: SubjectName, services: readonly Service[]): InputError {
  const keys = (test: (other: SubjectName) => boolean): string[] =>
    services
      .filter(({ metadata }) => test(metadata))
      .map(({ metadata }) => objectKey(metadata.namespace, metadata.name))
      .sort(naturalOrder);
  const alike = keys((other) => other.name === name || (other.namespace === namespace && looksLike(other.name, name)));
  const here = keys((other) => other.namespace === namespace);
  const missing = `there is no Service ${objectKey(namespace, name)}`;
  if (alike.length > 0) {
    // Only files show a second namespace.
    const unplaced = alike.includes(objectKey('default', name));
    const cure = unplaced ? ` If the files name no namespace, add -n ${namespace}` : '';
    return new InputError(`${missing}; did you mean ${some(alike)}?${cure}`);
  }
  if (here.length > 0) return new InputError(`${missing}; its namespace has ${some(here, 10)}`);
  const elsewhere = services.length > 0 ? `; elsewhere there is ${some(keys(() => true))}` : '';
  return new InputError(`${missing}, nor any other in namespace ${namespace}${elsewhere}`);
}
