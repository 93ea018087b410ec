import type { Schema } from 'kube-troupe';
import { DEFAULT_HOLD_SECONDS } from '../service/hold.ts';
import {
  conditions,
  flag,
  health,
  host,
  integer,
  labelValue,
  list,
  MOST_LISTED,
  object,
  objectName,
  oneOf,
  PROTOCOLS,
  portKeysRule,
  portName,
  reachable,
  resolved,
  rules,
  text,
} from './schema-parts.ts';

const labelSelector = object({
  matchLabels: { type: 'object', maxProperties: 32, additionalProperties: labelValue },
  matchExpressions: list(
    object(
      {
        key: text(317, { minLength: 1 }),
        operator: oneOf(['In', 'NotIn', 'Exists', 'DoesNotExist']),
        values: list(labelValue, 64),
      },
      ['key', 'operator'],
      rules([
        "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
        'In and NotIn need values, and the other operators take none',
        '.values',
      ]),
    ),
    32,
  ),
});

const namesSome = (at: string): string =>
  `has(${at}.names) && size(${at}.names) > 0 || has(${at}.prefixes) && size(${at}.prefixes) > 0`;
const workloadSelector = object(
  {
    names: list(objectName, 1000),
    prefixes: list(text(253), 100, { description: '"" matches every Workload of the namespace.' }),
    selector: {
      ...labelSelector,
      description: 'Of the Workloads that match by name, those with these labels count.',
    },
  },
  [],
  rules([
    `!has(self.selector) || ${namesSome('self')}`,
    'a selector needs a name or a prefix; the prefix "" matches all',
    '.selector',
  ]),
);

const serviceFields = {
  workloads: workloadSelector,
  backups: list(workloadSelector, 8, {
    description: 'Further tiers, in order. One serves only while no earlier one has a ready Workload.',
  }),
  failback: object(
    {
      policy: oneOf(['Automatic', 'Manual'], {
        description: 'Manual waits for a new value of the annotation kube-troupe.dev/failback. Default: Automatic.',
      }),
      holdSeconds: integer(0, 86_400, {
        description: `How long the earlier tier must have stayed ready. Default: ${DEFAULT_HOLD_SECONDS}.`,
      }),
    },
    [],
    { description: 'The way back from a backup to an earlier tier.' },
  ),
  ports: list(
    object(
      {
        targetPort: portName,
        virtualPort: integer(0, 65535, {
          description: "The Service's port. With none, or 0, the port is in the slices only.",
        }),
        protocol: oneOf(PROTOCOLS, { default: 'TCP' }),
      },
      ['targetPort'],
    ),
    32,
    rules([
      'self.all(p, !has(p.virtualPort) || p.virtualPort == 0 || self.exists_one(q, has(q.virtualPort) && q.virtualPort == p.virtualPort))',
      'a virtualPort other than 0 may not repeat',
    ]),
  ),
  whenAllProbesFail: oneOf(['KeepLastGood', 'Withdraw'], { description: 'Default: KeepLastGood.' }),
};
const serviceSpec = object(
  serviceFields,
  [],
  rules(
    [
      `!has(self.backups) || size(self.backups) == 0 || has(self.workloads) && (${namesSome('self.workloads')})`,
      'backups need a name or a prefix in workloads',
      '.backups',
    ],
    [`!has(self.backups) || self.backups.all(b, ${namesSome('b')})`, 'each needs a name or a prefix', '.backups'],
  ),
);
const serviceStatus = object({
  servingTier: text(16, {
    description: 'With backups: workloads or backups[N], whichever has the traffic or had it last.',
  }),
  observedFailback: { type: 'string', description: 'The value of kube-troupe.dev/failback that was last acted on.' },
  conditions,
});

const checkPort = {
  'x-kubernetes-int-or-string': true,
  maxLength: 15,
  description: 'A key of ports, or a number.',
  ...rules(['type(self) == string || self >= 1 && self <= 65535', 'must be from 1 to 65535']),
};
const seconds = (least: number, fallback: number): Schema =>
  integer(least, 86_400, { description: `Default: ${fallback}.` });
const threshold = (fallback: number): Schema => integer(1, 1000, { description: `Default: ${fallback}.` });
const header = object(
  { name: text(128, { pattern: '^[A-Za-z0-9_-]+$' }), value: text(1024, { pattern: '^[ -~]*$' }) },
  ['name', 'value'],
);
const check = object(
  {
    name: text(63, { pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?$' }),
    tcpSocket: object({ port: checkPort }, ['port']),
    httpGet: object(
      {
        port: checkPort,
        path: text(256, { pattern: '^/[!-~]*$' }),
        scheme: oneOf(['HTTP', 'HTTPS']),
        httpHeaders: list(header, 16),
      },
      ['port'],
    ),
    grpc: object({ port: checkPort, service: text(127, { pattern: '^[!-~]*$' }) }, ['port']),
    initialDelaySeconds: seconds(0, 0),
    periodSeconds: seconds(1, 10),
    timeoutSeconds: seconds(1, 1),
    successThreshold: threshold(1),
    failureThreshold: threshold(3),
  },
  [],
  rules([
    '[has(self.tcpSocket), has(self.httpGet), has(self.grpc)].exists_one(given, given)',
    'give one of tcpSocket, httpGet and grpc',
  ]),
);

const namesAPort = (action: string): string =>
  `(!has(c.${action}) || type(c.${action}.port) != string || c.${action}.port in self.ports)`;
const parts = reachable();
const workloadSpec = object(
  {
    ...parts.properties,
    addresses: { ...parts.properties.addresses, minItems: 1 },
    nodeName: { ...objectName, description: 'A CatalogNode. The Workload is Critical while that does not exist.' },
    checks: list(check, 8),
    maintenance: flag('Drains the Workload.'),
  },
  ['addresses', 'ports'],
  rules(...parts.rules, portKeysRule, [
    `!has(self.checks) || self.checks.all(c, ${['tcpSocket', 'httpGet', 'grpc'].map(namesAPort).join(' && ')})`,
    "a check's port must be a number or a key of ports",
    '.checks',
  ]),
);
const checkResult = object(
  {
    target: text(512),
    passing: { type: 'boolean' },
    everPassed: { type: 'boolean' },
    lastTransitionTime: { type: 'string', format: 'date-time' },
    message: text(256),
  },
  ['target', 'passing', 'everPassed', 'lastTransitionTime'],
);

const nodeSpec = object(
  {
    addresses: list(object({ host: host(false), external: flag('It is for clients outside.') }, ['host']), 16, {
      minItems: 1,
    }),
  },
  ['addresses'],
);

const healthSpec = object(
  {
    targetRef: object(
      { kind: oneOf(['Workload', 'CatalogNode']), name: objectName },
      ['kind', 'name'],
      rules(['self == oldSelf', 'cannot be changed']),
    ),
    type: text(253, { minLength: 1, description: 'What was checked, such as disk.' }),
    status: health,
    description: text(4096),
    output: text(16_384),
    ttlSeconds: integer(1, 31_536_000, {
      description: 'It counts as Critical once the spec has not changed for this long.',
    }),
    reportedAt: text(64, {
      description: 'Any text that is new with each report, such as the time. It renews ttlSeconds.',
    }),
  },
  ['targetRef', 'type', 'status'],
);

const lastReportTime = {
  type: 'string',
  format: 'date-time',
  description: 'With ttlSeconds: when troupe saw the spec change.',
};

const endpoint = object(
  {
    ...parts.properties,
    targetRef: object({ name: objectName, uid: text(128) }, ['name'], {
      description: 'The Workload, if there is one.',
    }),
    healthStatus: { ...health, description: 'Default: Passing.' },
  },
  ['ports'],
  rules(...parts.rules),
);
const endpointsSpec = object({
  endpoints: list(endpoint, MOST_LISTED),
  total: { type: 'integer', description: 'How many endpoints there are, listed or not.' },
  ready: { type: 'integer', description: 'How many of them are healthy and published.' },
  truncated: flag(`Only the first ${MOST_LISTED} are listed. The EndpointSlices are complete.`),
});

/** By kind. The server enforces them, and `plan` and `explain` hold files to them. */
export const SCHEMAS = {
  CatalogService: object(
    {
      metadata: object({ name: text(63, { pattern: '^[a-z]([a-z0-9-]*[a-z0-9])?$' }) }),
      spec: serviceSpec,
      status: serviceStatus,
    },
    [],
    { description: 'Workloads outside the cluster, published as the Service of this name.' },
  ),
  Workload: object(
    { spec: workloadSpec, status: object({ health, checks: list(checkResult, 4096), resolved, conditions }) },
    ['spec'],
    { description: 'A VM, a database or anything else with an address.' },
  ),
  CatalogNode: object({ spec: nodeSpec, status: object({ health, conditions }) }, ['spec'], {
    description: 'A machine whose health counts for all of its Workloads.',
  }),
  HealthStatus: object({ spec: healthSpec, status: object({ lastReportTime, conditions }) }, ['spec'], {
    description: 'The latest result of a check that someone else runs.',
  }),
  ServiceEndpoints: object({ spec: endpointsSpec, status: object({ resolved, conditions }) }, [], {
    description:
      'The endpoints of the CatalogService of this name. Write it by hand for one that selects no Workloads.',
  }),
} satisfies Record<string, Schema>;
