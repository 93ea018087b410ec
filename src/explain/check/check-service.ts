import { objectKey } from '../../kube/kind.ts';
import { type Service, serviceKind } from '../../kube/kinds/service.ts';
import type { Finding } from '../../runtime/explanation.ts';
import type { World } from '../world.ts';
import { externalName, subdomains } from './dns.ts';
import { handMade, overwritten } from './hand-made.ts';
import { localTraffic } from './local-traffic.ts';
import { Namespace } from './namespace.ts';
import { networkPolicies } from './network-policies.ts';
import { nothingSelected } from './nothing-selected.ts';
import { ports } from './ports.ts';
import { about, type Problem, worstFirst } from './problem.ts';
import { readyIn } from './published.ts';
import { readiness } from './readiness.ts';
import { routes } from './routes.ts';
import { meantFor, strays } from './strays.ts';
import type { Subject } from './subject.ts';
import { unlinked } from './unlinked.ts';

/** Causes come before what follows from them. */
const RULES: readonly ((subject: Subject) => Finding[])[] = [
  deleting,
  externalName,
  overwritten,
  nothingSelected,
  readiness,
  ports,
  handMade,
  networkPolicies,
  strays,
  localTraffic,
];

/**
 * What is wrong on the path from route to Service to Pod, the worst first. It is pure. A rule says nothing where the
 * world lacks a kind or a field that it needs.
 */
export function checkService(service: Service, world: World): Problem[] {
  const { namespace, name } = service.metadata;
  const subject = subjectOf(service, world, Namespace.in(world, namespace));
  const around = problemsAround(subject.namespace, world).filter((each) => each.service === objectKey(namespace, name));
  return worstFirst([...about(serviceKind.kind, service.metadata, findingsOf(subject), service.metadata), ...around]);
}

export function subjectOf(service: Service, world: World, namespace: Namespace): Subject {
  const backends = namespace.backendsOf(service);
  return { service, world, namespace, backends, meant: meantFor(service, backends) };
}

export function findingsOf(subject: Subject): Finding[] {
  return RULES.flatMap((rule) => rule(subject));
}

/** Those of the namespace's other objects. */
export function problemsAround(namespace: Namespace, world: World): Problem[] {
  return [...routes(namespace, world), ...subdomains(namespace), ...unlinked(namespace)];
}

function deleting({ service: { metadata }, namespace }: Subject): Finding[] {
  if (!metadata.deletionTimestamp) return [];
  const held = metadata.finalizers ? `, and is held by the finalizer ${metadata.finalizers.join(', ')}` : '';
  return [
    {
      severity: readyIn(namespace.slicesOf(metadata.name)) > 0 ? 'warning' : 'error',
      reason: 'ServiceDeleting',
      message: `It was deleted at ${metadata.deletionTimestamp}${held}. No slice is made for it any more.`,
      cure: "Let the finalizer's controller finish, then create the Service again.",
    },
  ];
}
