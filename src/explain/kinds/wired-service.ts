import type { Kind } from '../../kube/kind.ts';
import { type Service, serviceKind } from '../../kube/kinds/service.ts';
import * as json from '../../kube/wire/json-fields.ts';
import * as pb from '../../kube/wire/protobuf-types.ts';

/** Stands for the cluster IP that a server would choose for a manifest. It is from the range for documentation. */
export const UNALLOCATED_IP = '192.0.2.1';

const FIELDS = ['externalName', 'externalTrafficPolicy', 'internalTrafficPolicy'] as const;

export interface WiredService extends Service {
  /** The fields of its spec that checks need, and the controllers' caches do without. */
  readonly wiring?: Readonly<Record<(typeof FIELDS)[number], string>>;
}

const SERVICE = pb.message({
  spec: [
    2,
    pb.message({
      externalName: [10, pb.text],
      externalTrafficPolicy: [11, pb.text],
      internalTrafficPolicy: [22, pb.text],
    }),
  ],
});

/** Decodes the same Services as `serviceKind`, with their wiring. */
export const wiredServiceKind: Kind<WiredService> = {
  ...serviceKind,
  fromJson: (object) => wired(serviceKind.fromJson(object), json.fields(object, 'a Service')),
  fromProtobuf: (...span) => wired(serviceKind.fromProtobuf?.(...span) as Service, SERVICE.decode(...span)),
};

function wired(service: Service, object: json.Fields): WiredService {
  const spec = json.fields(object.spec, 'spec');
  const entries = FIELDS.map((field) => [field, json.text(spec[field], `spec.${field}`)]);
  return { ...service, wiring: Object.fromEntries(entries) as WiredService['wiring'] };
}
