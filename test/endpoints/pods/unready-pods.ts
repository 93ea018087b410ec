// Pod statuses as the kubelet and the scheduler write them, each with its cause.
const unready = { type: 'Ready', status: 'False', lastTransitionTime: '2025-01-02T00:00:00Z' };
const container = (state: object, more = {}) => ({ name: 'app', image: 'shop/app:2', ready: false, state, ...more });
const waiting = (reason: string, message?: string) => ({ waiting: { reason, message } });
const exited = (exitCode: number, reason: string, finishedAt = '2025-01-02T00:00:00Z', message = 'password=1') => ({
  terminated: { exitCode, reason, finishedAt, message },
});
const status = (containerStatuses: object[], more = {}) => ({
  phase: 'Running',
  podIP: '10.0.0.1',
  podIPs: [{ ip: '10.0.0.1' }],
  conditions: [unready],
  containerStatuses,
  ...more,
});
const backOff = waiting('CrashLoopBackOff', 'back-off 40s restarting failed container');
const initializing = (state: object, more = {}) =>
  status([container(waiting('PodInitializing'))], {
    phase: 'Pending',
    initContainerStatuses: [container(state, { name: 'migrate', ...more })],
  });

export const UNREADY: Record<string, { spec?: object; status: object; reason: string; message: string }> = {
  oom: {
    status: status([container(backOff, { lastState: exited(137, 'OOMKilled') })]),
    reason: 'OOMKilled',
    message: 'container app was OOMKilled',
  },
  'oom-restarted': {
    status: status([container({ running: {} }, { lastState: exited(137, 'OOMKilled') })]),
    reason: 'OOMKilled',
    message: 'container app was OOMKilled',
  },
  'oom-long-ago': {
    status: status([container({ running: {} }, { lastState: exited(137, 'OOMKilled', '2025-01-01T00:00:00Z') })]),
    reason: 'ReadinessProbe',
    message: 'container app runs, but has not passed its readiness or startup probe',
  },
  crash: {
    status: status([container({ running: {} }, { name: 'proxy' }), container(exited(3, 'Error'))]),
    reason: 'Crashed',
    message: 'container app exited with code 3',
  },
  'no-command': {
    status: status([container(backOff, { lastState: exited(128, 'StartError', undefined, 'exec: "x": not found') })]),
    reason: 'Crashed',
    message: 'container app exited with code 128: exec: "x": not found',
  },
  'init-crash': {
    spec: { initContainers: [{ name: 'migrate', image: 'm' }] },
    status: initializing(backOff, { lastState: exited(1, 'Error') }),
    reason: 'Crashed',
    message: 'init container migrate exited with code 1',
  },
  'init-slow': {
    spec: { initContainers: [{ name: 'migrate', image: 'm' }] },
    status: initializing({ running: {} }),
    reason: 'Starting',
    message: 'init container migrate has not finished',
  },
  image: {
    status: status([container(waiting('ImagePullBackOff'))]),
    reason: 'ImageMissing',
    message: 'container app cannot pull the image shop/app:2',
  },
  config: {
    status: status([container(waiting('CreateContainerConfigError', 'secret "db" not found'))]),
    reason: 'ConfigMissing',
    message: 'container app lacks its configuration: secret "db" not found',
  },
  root: {
    status: status([container(waiting('CreateContainerConfigError', 'image will run as root'))]),
    reason: 'CannotStart',
    message: 'container app cannot start (CreateContainerConfigError): image will run as root',
  },
  unschedulable: {
    spec: { nodeName: undefined },
    status: {
      phase: 'Pending',
      conditions: [{ type: 'PodScheduled', status: 'False', message: '0/3 nodes are available: 3 Insufficient cpu.' }],
    },
    reason: 'Unschedulable',
    message: 'it cannot be scheduled: 0/3 nodes are available: 3 Insufficient cpu',
  },
  gate: {
    spec: { readinessGates: [{ conditionType: 'example.test/lb' }] },
    status: status([]),
    reason: 'ReadinessGate',
    message: 'readiness gate example.test/lb is not set',
  },
  evicted: {
    status: { phase: 'Failed', reason: 'Evicted', message: 'The node was low on resource: memory.' },
    reason: 'Evicted',
    message: 'it was evicted: The node was low on resource: memory',
  },
};

export function unreadyPod(kind: string, name = kind, nodeName = 'n1') {
  const { spec, status } = UNREADY[kind]!;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: { app: kind } },
    spec: { nodeName, containers: [{ name: 'app', image: 'shop/app:2' }], ...spec },
    status,
  };
}
