import type { Kind, View } from '../kind.ts';
import type { Draft } from '../wire/draft.ts';
import * as json from '../wire/json-fields.ts';
import {
  commonMetadataFromJson,
  commonMetadataFromProtobuf,
  NO_METADATA,
  sameCommonMetadata,
} from '../wire/metadata.ts';
import { ProtobufReader } from '../wire/protobuf-reader.ts';
import { toMillis } from './quantity.ts';
import { isReadyInProtobuf, readyConditionFromJson } from './ready-condition.ts';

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

export const nodeKind: Kind<Node> = {
  apiVersion: 'v1',
  kind: 'Node',
  plural: 'nodes',
  namespaced: false,
  fromJson,
  fromProtobuf,
  same: (a, b) =>
    a.ready === b.ready &&
    a.cpuMillis === b.cpuMillis &&
    String(a.ips) === String(b.ips) &&
    sameCommonMetadata(a.metadata, b.metadata),
};

function fromJson(object: unknown): Node {
  const node = json.fields(object, 'a Node');
  const status = json.fields(node.status, 'status');
  const { cpu } = json.fields(status.allocatable, 'status.allocatable');
  return {
    metadata: commonMetadataFromJson(json.fields(node.metadata, 'metadata')),
    ready: readyConditionFromJson(status)?.status === 'True',
    cpuMillis: toMillis(typeof cpu === 'number' ? String(cpu) : json.text(cpu, 'status.allocatable.cpu')),
    ips: json
      .objects(status.addresses, 'status.addresses', ({ type, address }) =>
        IP_TYPES.includes(json.text(type, 'status.addresses[].type'))
          ? [json.text(address, 'status.addresses[].address')]
          : [],
      )
      .flat(),
  };
}

function fromProtobuf(bytes: Buffer, start: number, end: number): Node {
  const node: Draft<Node> = { metadata: NO_METADATA, ready: false, cpuMillis: 0, ips: [] };
  for (const reader = new ProtobufReader(bytes, start, end); reader.next(); ) {
    if (reader.field === 1) node.metadata = commonMetadataFromProtobuf(reader.message());
    else if (reader.field === 3) readStatus(reader.message(), node);
  }
  return node;
}

function readStatus(status: ProtobufReader, node: Draft<Node>): void {
  let ready: boolean | undefined;
  while (status.next()) {
    if (status.field === 4) ready ??= isReadyInProtobuf(status.message());
    else if (status.field === 5) {
      const [type, address] = status.entry();
      if (IP_TYPES.includes(type)) node.ips = [...node.ips, address];
    } else if (status.field === 2) {
      const allocatable = status.message();
      if (allocatable.seek(1) && allocatable.is('cpu') && allocatable.seek(2)) {
        node.cpuMillis = toMillis(allocatable.wrappedText());
      }
    }
  }
  node.ready = ready ?? false;
}
