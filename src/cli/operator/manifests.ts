import type { ActorType } from '../../runtime/actor-type.ts';
import { customResourceDefinitions } from '../custom-resource-definitions.ts';
import { grantsFor } from '../rbac/grants-for.ts';
import { rbacObjects } from '../rbac/rbac-objects.ts';
import { rulesByNamespace } from '../rbac/rules-by-namespace.ts';

export interface Operator {
  /** Of its Deployment, its ServiceAccount and its Lease. */
  readonly name: string;
  /** Where those are. */
  readonly namespace: string;
  /** The namespace is made for it. */
  readonly ownsNamespace: boolean;
  readonly image: { readonly repository: string; readonly tag: string };
  readonly types: readonly ActorType[];
  /** Those that it serves. Empty for all. */
  readonly namespaces: readonly string[];
}

const MODE = 'alongside';
const PORT = 8086;
const USER = 65532;

/** On the base of deploy/Dockerfile. The script has its writer's umask, which may let only its owner read it. */
export const DOCKERFILE: string = `ARG NODE_IMAGE=node:24.16.0-slim
FROM \${NODE_IMAGE}
COPY --chown=${USER}:${USER} operator.mjs /app/operator.mjs
USER ${USER}:${USER}
EXPOSE ${PORT}
ENTRYPOINT ["node", "/app/operator.mjs"]
CMD ["--listen=:${PORT}"]
`;

/** All that it needs on a bare cluster, in the order of applying. */
export function manifests(operator: Operator): object[] {
  const { name, namespace, ownsNamespace, types, namespaces } = operator;
  const restricted = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  const labels = { 'app.kubernetes.io/name': name };
  const [metadata, selector] = [{ name, namespace, labels }, { matchLabels: labels }];
  return [
    ...(ownsNamespace
      ? [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels: restricted } }]
      : []),
    ...customResourceDefinitions(types),
    ...rbacObjects(grantsFor({ mode: MODE, types, namespaces, lease: { namespace, name } }), { namespace, name }),
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: {
        replicas: 2,
        // A replica is ready once its caches are complete, so a leader that is replaced has a warm successor.
        strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
        selector,
        template: { metadata: { labels }, spec: podSpec(operator, selector) },
      },
    },
    {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata,
      spec: { maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow', selector },
    },
  ];
}

function podSpec({ name, namespace, namespaces, image }: Operator, labelSelector: object): object {
  return {
    serviceAccountName: name,
    enableServiceLinks: false,
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER,
      runAsGroup: USER,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    topologySpreadConstraints: ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'].map((topologyKey) => ({
      topologyKey,
      maxSkew: 1,
      whenUnsatisfiable: 'ScheduleAnyway',
      labelSelector,
    })),
    containers: [
      {
        name: 'operator',
        image: `${image.repository}:${image.tag}`,
        args: [
          `--listen=:${PORT}`,
          `--leader-elect-resource-name=${name}`,
          `--leader-elect-resource-namespace=${namespace}`,
          ...namespaces.map((each) => `--namespace=${each}`),
        ],
        ports: [{ name: 'http', containerPort: PORT }],
        readinessProbe: { httpGet: { path: '/readyz', port: 'http' }, periodSeconds: 5, timeoutSeconds: 5 },
        livenessProbe: { httpGet: { path: '/healthz', port: 'http' }, timeoutSeconds: 5, failureThreshold: 6 },
        // Memory grows with the cluster, and a CPU limit would delay the Lease's renewals.
        resources: { requests: { cpu: '100m', memory: '128Mi' } },
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ['ALL'] },
        },
      },
    ],
  };
}

/** For the kube-troupe chart, which adds the rights to the Lease. */
export function chartValues({ name, image, types, namespaces }: Operator): object {
  const { '': extraRules = [], ...extraRoles } = Object.fromEntries(
    rulesByNamespace(grantsFor({ mode: MODE, types, namespaces })),
  );
  return {
    builtIn: false,
    mode: MODE,
    image,
    leaseName: name,
    dnsPolicy: 'ClusterFirst',
    namespaces,
    extraRules,
    extraRoles,
  };
}
