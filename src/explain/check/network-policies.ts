import { matchesLabelSelector } from '../../base/label-selector.ts';
import type { Labels } from '../../base/labels.ts';
import { MultiMap } from '../../base/multi-map.ts';
import type { ServicePort } from '../../kube/kinds/service.ts';
import type { Finding } from '../../runtime/explanation.ts';
import { type NetworkPolicy, networkPolicyKind, type PolicyPort } from '../kinds/network-policy.ts';
import type { WiredPod } from '../kinds/wired-pod.ts';
import { some } from '../wording.ts';
import { titlesOf } from './backend.ts';
import type { Namespace } from './namespace.ts';
import { pairsOf } from './selector.ts';
import type { Subject } from './subject.ts';
import { declared } from './target-ports.ts';

/** In Istio's ambient mode, all traffic between Pods arrives on this port. */
const TUNNEL_PORT = 15_008;

/** `NetworkPolicyBlocks`: no rule admits anyone to a target port. Whom a rule admits is not judged. */
export function networkPolicies({ service, namespace, meant }: Subject): Finding[] {
  if (namespace.all(networkPolicyKind).length === 0) return [];
  const judged = meant.map((backend) => {
    const { model } = backend;
    const policies = model.wiring?.hostNetwork ? [] : isolating(model.metadata.labels, namespace);
    const rules = policies.flatMap((policy) => policy.rules);
    const open = policies.length === 0 || rules.some((ports) => ports.length === 0);
    const admitted = open ? [] : rules.flat();
    const admits = admission(admitted, model);
    const blocked = open ? [] : service.spec.ports.filter((port) => !admits(port));
    return { backend, policies, admitted, blocked };
  });
  const shut = judged.filter(({ blocked }) => blocked.length > 0);
  const [first] = shut;
  if (!first) return [];
  const { policies, admitted, blocked, backend } = first;
  const targets = blocked.map((port) => `${numberOf(port, backend.model)}/${port.protocol}`);
  const listed = admitted.map(
    ({ port, endPort, protocol }) => `${port ?? 'any'}${endPort ? `-${endPort}` : ''}/${protocol}`,
  );
  const names = some(
    policies.map(({ metadata }) => metadata.name),
    3,
  );
  // Denying all is often meant, or is lifted by a policy of the network plugin's own kind.
  const surely = judged.every((each) => each.blocked.length === service.spec.ports.length && each.admitted.length > 0);
  return [
    {
      severity: surely && !admitted.some(({ port }) => port === TUNNEL_PORT) ? 'error' : 'warning',
      reason: 'NetworkPolicyBlocks',
      message: `Traffic reaches ${titlesOf(shut.map((each) => each.backend))} on ${some(targets)}, but NetworkPolicy ${names} admits ${listed.length > 0 ? `only ${some([...new Set(listed)])}` : 'nothing'}.`,
      cure: "Add an ingress rule for the Pods' port, which is the Service's targetPort.",
    },
  ];
}

function numberOf({ targetPort, protocol }: ServicePort, pod: WiredPod): number | undefined {
  return typeof targetPort === 'number' ? targetPort : declared(pod, targetPort, protocol);
}

function admission(admitted: readonly PolicyPort[], pod: WiredPod): (port: ServicePort) => boolean {
  const single = new Set(
    admitted.map(
      ({ port = 'any', protocol }) =>
        `${port === 'any' || typeof port === 'number' ? port : declared(pod, port, protocol)}/${protocol}`,
    ),
  );
  const ranges = admitted.filter(({ endPort }) => endPort);
  return (port) => {
    const number = numberOf(port, pod);
    // A target that the Pod lacks has a finding of its own.
    if (number === undefined || single.has(`${number}/${port.protocol}`) || single.has(`any/${port.protocol}`))
      return true;
    return ranges.some(
      (each) => each.protocol === port.protocol && Number(each.port) <= number && number <= Number(each.endPort),
    );
  };
}

function isolating(labels: Labels, namespace: Namespace): NetworkPolicy[] {
  const byPair = namespace.once('policies', () => {
    const filed = new MultiMap<NetworkPolicy>();
    for (const policy of namespace.all(networkPolicyKind).filter(({ isolates }) => isolates)) {
      const pairs = pairsOf(policy.selector).map((pair) => pair.join('='));
      filed.add(pairs.sort((a, b) => filed.get(a).size - filed.get(b).size)[0] ?? '', policy);
    }
    return filed;
  });
  return ['', ...Object.entries(labels).map((pair) => pair.join('='))]
    .flatMap((pair) => [...byPair.get(pair)])
    .filter(({ selector }) => matchesLabelSelector(selector, labels));
}
