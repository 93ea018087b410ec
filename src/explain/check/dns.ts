import { parseIp } from '../../base/ip.ts';
import { isDnsSubdomain } from '../../base/label-selector.ts';
import { isHeadless } from '../../endpoints/pods/service-traits.ts';
import { serviceKind } from '../../kube/kinds/service.ts';
import type { Finding, Severity } from '../../runtime/explanation.ts';
import { routeKinds } from '../kinds/route.ts';
import { groupPods, isJob } from './backend.ts';
import type { Namespace } from './namespace.ts';
import { about, type Problem } from './problem.ts';
import { selectorOf } from './selector.ts';
import type { Subject } from './subject.ts';

/** `NoDnsRecord`: an ExternalName is served as a CNAME, which is looked up as it stands. */
export function externalName({ service: { spec, wiring, metadata }, world, namespace: own }: Subject): Finding[] {
  const target = spec.type === 'ExternalName' ? wiring?.externalName.replace(/\.$/, '') : undefined;
  if (!target) return [];
  const finding = (severity: Severity, why: string, cure: string): Finding[] => [
    { severity, reason: 'NoDnsRecord', message: `Its externalName ${target} ${why}.`, cure },
  ];
  if (parseIp(target)) {
    const cure = 'Use a Service without a selector, and an EndpointSlice with the address.';
    // Some ingress controllers read the field themselves, and take an address.
    const routed = own.once(
      'routed',
      () =>
        new Set(
          routeKinds.flatMap((kind) => own.all(kind)).flatMap(({ backends }) => backends.map(({ name }) => name)),
        ),
    );
    return finding(
      routed.has(metadata.name) ? 'warning' : 'error',
      'is an IP address, but is served as a CNAME, which does not resolve',
      cure,
    );
  }
  if (!isDnsSubdomain(target)) return finding('error', 'is no DNS name', 'Give a host name alone, in lower case.');
  const [first = '', second, ...rest] = target.split('.');
  if (!second || target.endsWith('.svc') || (rest.length === 0 && world.storeOf(serviceKind).get(second, first))) {
    const cure = 'Give the full name, such as NAME.NAMESPACE.svc.cluster.local.';
    return finding('warning', 'is a short name, and no search domain is added to a CNAME', cure);
  }
  const [, name, namespace] = /^([^.]+)\.([^.]+)\.svc\.cluster\.local$/.exec(target) ?? [];
  if (!name || !namespace) return [];
  const cure = 'Name a Service that exists.';
  if (name === metadata.name && namespace === metadata.namespace) return finding('error', 'is its own name', cure);
  if (world.hasRead?.(namespace) === false || world.storeOf(serviceKind).get(namespace, name)) return [];
  return finding(
    world.fromFiles ? 'info' : 'error',
    `names a Service that is not ${world.fromFiles ? 'in the input' : 'there'}`,
    cure,
  );
}

/** `ServiceNameMismatch`: a Pod's own DNS name needs a headless Service of its subdomain's name that selects it. */
export function subdomains(namespace: Namespace): Problem[] {
  const { source } = namespace;
  const running = groupPods(namespace.pods.all.filter(({ subdomain, finished }) => subdomain && !finished));
  const judged = new Set<string>();
  return [...namespace.templates.all, ...running].flatMap((backend) => {
    const { kind, model, workload, pods } = backend;
    const { subdomain } = model;
    if (!subdomain || workload?.replicas === 0 || (!workload && judged.has(subdomain))) return [];
    judged.add(subdomain);
    const selecting = namespace.servicesOf(model);
    const named = source.objects(serviceKind).get(subdomain);
    const selector = named && selectorOf(named);
    // Its endpoints may be made by hand, or its Pods labelled later.
    const isFed =
      named &&
      (!selector ||
        selecting.includes(named) ||
        namespace.backendsOf(named).some((each) => each.pods.some((pod) => pod.subdomain === subdomain)));
    if (isFed && (isHeadless(named) || !selector)) return [];
    const headless = selecting.find(isHeadless);
    const field = kind === 'StatefulSet' && workload ? 'serviceName' : 'subdomain';
    const fault = !named ? 'does not exist' : isFed ? 'is not headless' : 'does not select its Pods';
    const hasPeers = (workload?.replicas ?? pods.length) > 1 && !isJob(backend);
    const finding: Finding = {
      // Many charts name a Service that they do not have, for one replica that nobody calls by name.
      severity:
        headless || (named ? !isFed : hasPeers && (selecting.length > 0 || !source.fromFiles)) ? 'warning' : 'info',
      reason: 'ServiceNameMismatch',
      message: `Its ${field} is ${subdomain}, but that Service ${fault}, so its Pods ${isFed ? 'may get' : 'get'} no DNS names of their own.`,
      cure: headless
        ? `Set ${field} to ${headless.metadata.name}.`
        : `Give it a headless Service ${subdomain} that selects its Pods.`,
    };
    return about(
      workload ? kind : 'Pod',
      (workload ?? model).metadata,
      [finding],
      (headless ?? named ?? selecting[0])?.metadata,
    );
  });
}
