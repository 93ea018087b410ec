import type { Kind, View } from '../kind.ts';
import * as json from '../wire/json-fields.ts';
import { commonMetadataFromJson, METADATA, sameCommonMetadata } from '../wire/metadata.ts';
import * as pb from '../wire/protobuf-types.ts';
import { toMillis } from './quantity.ts';

/** What endpoint rules need of a Node. Its metadata has the five common fields only. */
export interface Node extends View {
  /** The `Ready` condition is `True`. */
  readonly ready: boolean;
  /** Allocatable CPU in millicores, rounded up; 0 if absent. */
  readonly cpuMillis: number;
  /** Its `InternalIP` and `ExternalIP` addresses, as written. */
  readonly ips: readonly string[];
}

const IP_TYPES = ['InternalIP', 'ExternalIP'];

const STATUS = pb.message({
  allocatable: [2, pb.mapOf({ ...pb.text, read: (quantity) => quantity.wrappedText() })],
  conditions: [4, pb.listOf(pb.message({ type: [1, pb.text], status: [2, pb.text] }))],
  addresses: [5, pb.listOf(pb.message({ type: [1, pb.text], address: [2, pb.text] }))],
});
const NODE = pb.message({ metadata: [1, METADATA], status: [3, STATUS] });

export const nodeKind: Kind<Node> = {
  apiVersion: 'v1',
  kind: 'Node',
  plural: 'nodes',
  namespaced: false,
  fromJson,
  fromProtobuf: (...span) => fromJson(NODE.decode(...span)),
  same: (a, b) =>
    a.ready === b.ready &&
    a.cpuMillis === b.cpuMillis &&
    String(a.ips) === String(b.ips) &&
    sameCommonMetadata(a.metadata, b.metadata),
};

function fromJson(object: unknown): Node {
  const node = json.fields(object, 'a Node');
  const status = json.fields(node.status, 'status');
  const addresses = json.objects(status.addresses, 'status.addresses', (each) => each);
  const { cpu } = json.fields(status.allocatable, 'status.allocatable');
  return {
    metadata: commonMetadataFromJson(json.fields(node.metadata, 'metadata')),
    ready: json.condition(status, 'Ready')?.status === 'True',
    cpuMillis: toMillis(typeof cpu === 'number' ? String(cpu) : json.text(cpu, 'status.allocatable.cpu')),
    ips: addresses
      .filter(({ type }) => IP_TYPES.includes(json.text(type, 'status.addresses[].type')))
      .map(({ address }) => json.text(address, 'status.addresses[].address')),
  };
}
