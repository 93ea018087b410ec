import { buffer } from 'node:stream/consumers';
import { ProtobufReader } from '../../../src/kube/wire/protobuf-reader.ts';
import type { Api, Json } from '../../cluster/harness/api.ts';
import type { NodeFacts, PodFacts, ServiceFacts } from './layout.ts';
import { nodeManifest, podManifest, podStatus, serviceManifest } from './manifests.ts';
import { field } from './protobuf.ts';

/** Gives the protobuf of an object that the real server made, with other facts of the same widths in it. */
export type Stencil<Facts> = (facts: Facts, resourceVersion?: string) => string;

const RESOURCE_VERSION_FIELD = 6;
const namespace = 'stencils';
const POD = {
  name: 'pod-7d9c6b58f4-stencil',
  namespace,
  ip: '10.251.252.253',
  service: 'svc-sssss',
  node: 'node-nnnnn',
};
const NODE = { name: 'node-nnnnn', zone: 'zone-z' };
const SERVICE = { name: 'svc-sssss', namespace, ip: '10.96.251.252' };

function substitution(bytes: string, model: Record<string, string>): (facts: Record<string, string>) => string {
  const keys = new Map(Object.entries(model).map(([key, value]) => [value, key]));
  const parts = bytes.split(new RegExp(`(${[...keys.keys()].join('|').replaceAll('.', '\\.')})`));
  return (facts) =>
    parts.reduce((text, part, index) => {
      const value = index % 2 === 0 ? part : facts[keys.get(part)!]!;
      if (value.length !== part.length) throw new Error(`"${value}" is not as long as "${part}"`);
      return text + value;
    }, '');
}

/** Reads the object, then deletes it. */
async function cut(api: Api, collection: string, { metadata }: Json, facts: Record<string, string>) {
  const path = `/api/v1/${collection}/${metadata.name}`;
  const bytes = await buffer(api.protobuf(path));
  await api.request('DELETE', path, { gracePeriodSeconds: 0 });

  const wrapper = new ProtobufReader(bytes, 4, bytes.length);
  const object = wrapper.seek(2) ? wrapper.message() : undefined;
  if (!object?.seek(1)) throw new Error(`${path} did not come as protobuf`);
  const fields = object.message();
  let head = '';
  for (let at = object.start; fields.next(); at = fields.end) {
    if (fields.field !== RESOURCE_VERSION_FIELD) head += bytes.toString('latin1', at, fields.end);
  }
  const model = { ...facts, uid: metadata.uid };
  const fillHead = substitution(head, model);
  const fillRest = substitution(bytes.toString('latin1', object.end, wrapper.end), model);
  return (other: Record<string, string>, resourceVersion = '') =>
    field(1, fillHead(other) + field(RESOURCE_VERSION_FIELD, resourceVersion)) + fillRest(other);
}

export interface Stencils {
  pod: Record<'ready' | 'unready', Stencil<PodFacts>>;
  node: Record<'ready' | 'unready', Stencil<NodeFacts>>;
  service: Record<'plain' | 'hinted', Stencil<ServiceFacts>>;
}

/**
 * Has the server default and store one object of each sort, managedFields and all. A Pod has two containers with
 * settings, probes and statuses, and is about 8 KB as JSON. The rest are copies of these bytes, put straight into etcd.
 */
export async function cutStencils(api: Api): Promise<Stencils> {
  await api.create('namespaces', '', { metadata: { name: namespace } });
  const pod = async (ready: boolean) => {
    const created = await api.create('pods', namespace, podManifest(POD as PodFacts));
    await api.patch('pods', namespace, `${POD.name}/status`, { status: podStatus(POD as PodFacts, ready) });
    return cut(api, `namespaces/${namespace}/pods`, created, POD);
  };
  const node = async (ready: boolean) =>
    cut(api, 'nodes', await api.create('nodes', '', nodeManifest(NODE as NodeFacts, ready)), NODE);
  const service = async (hinted: boolean, ip: string) => {
    const facts = { ...SERVICE, ip };
    const created = await api.create('services', namespace, serviceManifest(facts as ServiceFacts, hinted));
    return cut(api, `namespaces/${namespace}/services`, created, facts);
  };
  return {
    pod: { ready: await pod(true), unready: await pod(false) },
    node: { ready: await node(true), unready: await node(false) },
    service: { plain: await service(false, '10.96.251.252'), hinted: await service(true, '10.96.251.253') },
  };
}
