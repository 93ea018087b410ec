import { looksLike } from '../look-alike.ts';
import { isRecord } from '../../base/json.ts';
import type { Fields } from '../../kube/wire/json-fields.ts';

/** Field names, each with those inside it. A list stands for its items. */
interface Outline {
  readonly [field: string]: Outline;
}

const leaves = (...names: string[]): Outline => Object.fromEntries(names.map((name) => [name, {}]));

const metadata = leaves('name', 'namespace', 'labels', 'annotations', 'deletionTimestamp');
const containers = { ports: leaves('name', 'containerPort', 'protocol') };
const pod = {
  metadata,
  spec: { containers, initContainers: containers, ...leaves('nodeName', 'readinessGates') },
  status: leaves('phase', 'podIP', 'podIPs', 'conditions'),
};
const workload = { metadata, spec: { replicas: {}, template: pod } };

/** The fields that an answer rests on. Others are left alone, since newer clusters have more. */
const OUTLINES: ReadonlyMap<string, Outline> = new Map(
  Object.entries({
    Pod: pod,
    Deployment: workload,
    StatefulSet: workload,
    DaemonSet: workload,
    Service: {
      metadata,
      spec: {
        ports: leaves('name', 'port', 'targetPort', 'protocol', 'appProtocol'),
        ...leaves('selector', 'clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy'),
        ...leaves('publishNotReadyAddresses', 'trafficDistribution'),
      },
    },
  }),
);

/** Names that mean one thing in a kind, so that anywhere else they show wrong indentation. */
const PLACED = new Set(['selector', 'labels', 'annotations', 'ports', 'targetPort', 'containers', 'containerPort']);

export interface Misspelling {
  readonly path: string;
  readonly meant: string;
}

/** A field that looks like a slip for another. An object with a UID came from a server, and has none. */
export function misspeltField(kind: string, object: Fields): Misspelling | undefined {
  const outline = OUTLINES.get(kind);
  if (!outline || (isRecord(object.metadata) && object.metadata.uid)) return undefined;
  const [first] = slipsIn(object, outline, '', outline);
  return first;
}

function* slipsIn(value: unknown, outline: Outline, path: string, whole: Outline): Generator<Misspelling> {
  if (Array.isArray(value))
    for (const [at, item] of value.entries()) yield* slipsIn(item, outline, `${path}[${at}]`, whole);
  const names = Object.keys(outline);
  if (!isRecord(value) || names.length === 0) return;
  for (const [key, inner] of Object.entries(value)) {
    const within = path ? `${path}.${key}` : key;
    if (names.includes(key)) {
      yield* slipsIn(inner, outline[key] ?? {}, within, whole);
      continue;
    }
    const meant = PLACED.has(key)
      ? (placeOf(key, outline, path) ?? placeOf(key, whole, ''))
      : names.find((name) => !(name in value) && looksLike(name, key));
    if (meant) yield { path: within, meant };
  }
}

function placeOf(field: string, outline: Outline, path: string): string | undefined {
  for (const [name, inner] of Object.entries(outline)) {
    const within = path ? `${path}.${name}` : name;
    const place = name === field ? within : placeOf(field, inner, within);
    if (place) return place;
  }
  return undefined;
}
