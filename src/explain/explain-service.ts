import { InputError } from '../base/input-error.ts';
import { endpointsKind } from '../kube/kinds/endpoints.ts';
import { nodeKind } from '../kube/kinds/node.ts';
import { type Service, serviceKind } from '../kube/kinds/service.ts';
import { objectKey, type SubjectName } from '../kube/kind.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import type { Row } from '../runtime/explanation.ts';
import { checkAll } from './check/check-all.ts';
import { Namespace } from './check/namespace.ts';
import type { Problem } from './check/problem.ts';
import type { Inventory } from './inventory.ts';
import { looksLike } from './look-alike.ts';
import { verdictOf } from './verdict.ts';
import { naturalOrder, some } from './wording.ts';

export interface ServiceExplanation {
  readonly verdict: string;
  readonly pods: readonly Row[];
  readonly findings: readonly Problem[];
}

/** The types that can have something to say about a Service. */
export function explainingTypes(types: readonly ActorType[]): ActorType[] {
  return types.filter(
    (type) =>
      type.explain !== undefined ||
      type.subject === serviceKind ||
      type.subject === endpointsKind ||
      (type.finalize !== undefined && type.subject.kind === serviceKind.kind),
  );
}

/** The rows of all actors of this name, and what `check` finds. Throws an InputError if there is no such Service. */
export async function explainService(
  types: readonly ActorType[],
  inventory: Inventory,
  subject: SubjectName,
): Promise<ServiceExplanation> {
  const { namespace, name } = subject;
  const { services, rows: pods, findings: found } = await checkAll(types, inventory, subject);
  if (services.length === 0) throw unknownService(subject, [...inventory.storeOf(serviceKind).all()]);
  const service = inventory.storeOf(serviceKind).get(namespace, name) ?? serviceKind.fromJson({ metadata: subject });
  const around = Namespace.in(inventory, namespace);
  const findings = [...found];
  if (!inventory.knows(nodeKind) && around.backendsOf(service).some((backend) => backend.pods.length > 0)) {
    const why = inventory.forbidden.has(nodeKind) ? 'Reading Nodes is forbidden' : 'The input has no Nodes';
    findings.push({
      severity: 'info',
      reason: 'NodesAssumed',
      message: `${why}, so each Pod's Node is assumed to exist.`,
    });
  }
  return { verdict: verdictOf(service, pods, findings, around), pods, findings };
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
