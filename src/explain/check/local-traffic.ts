import { nodeKind } from '../../kube/kinds/node.ts';
import type { Finding } from '../../runtime/explanation.ts';
import type { WiredService } from '../kinds/wired-service.ts';
import { naturalOrder, some } from '../wording.ts';
import { titlesOf } from './backend.ts';
import { podsOf, servingOf } from './readiness.ts';
import type { Subject } from './subject.ts';

const CONTROL_PLANE = /^node-role\.kubernetes\.io\/(control-plane|master)$/;

/** The policies under which a Node without an endpoint drops traffic. A load balancer's health check avoids such Nodes. */
export function localPolicies({ spec, wiring }: WiredService): string[] {
  return [
    ...(wiring?.internalTrafficPolicy === 'Local' && spec.clusterIP !== 'None' ? ['internalTrafficPolicy'] : []),
    ...(wiring?.externalTrafficPolicy === 'Local' && spec.type === 'NodePort' ? ['externalTrafficPolicy'] : []),
  ];
}

/** `NoLocalEndpoints` */
export function localTraffic(subject: Subject): Finding[] {
  const { service, namespace, meant } = subject;
  const policies = localPolicies(service);
  if (policies.length === 0 || meant.length === 0) return [];
  const [reason, under] = ['NoLocalEndpoints', `Under ${policies.map((each) => `${each}: Local`).join(' and ')}`];
  const cure = 'Run a Pod on every Node, as a DaemonSet does, or set the policy to Cluster.';
  const isDaemon = meant.some(({ kind }) => kind === 'DaemonSet');
  const pods = podsOf(subject);
  if (pods.length === 0 || !namespace.source.knows(nodeKind)) {
    const message = `${under}, a Node without a Pod of ${titlesOf(meant)} drops the traffic.`;
    return isDaemon ? [] : [{ severity: 'info', reason, message, cure }];
  }
  const nodesOf = (some: typeof pods): Set<string> => new Set(some.map(({ nodeName }) => nodeName));
  const [served, placed] = [nodesOf(servingOf(subject)), nodesOf(pods)];
  const lacking = namespace
    .all(nodeKind)
    .filter(({ ready, metadata: { name, labels } }) => {
      // A DaemonSet leaves Nodes out on purpose.
      const counts = isDaemon ? placed.has(name) : !Object.keys(labels).some((key) => CONTROL_PLANE.test(key));
      return ready && counts && !served.has(name);
    })
    .map(({ metadata }) => metadata.name);
  if (served.size === 0 || lacking.length === 0) return [];
  const message = `${under}, Nodes without a ready endpoint drop the traffic: ${some(lacking.sort(naturalOrder))}.`;
  return [{ severity: 'warning', reason, message, cure }];
}
