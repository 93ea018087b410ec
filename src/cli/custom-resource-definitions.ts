import { InputError } from '../base/input-error.ts';
import { sameJson } from '../base/json.ts';
import type { ActorType } from '../runtime/actor-type.ts';

/** The CRDs of the types' kinds that were declared with a `spec`. */
export function customResourceDefinitions(types: readonly ActorType[]): object[] {
  const byName = new Map<string, object>();
  for (const { apiVersion, kind, plural, namespaced, schema, crd } of types.flatMap(({ kinds }) => kinds)) {
    if (!crd) continue;
    const [group, version] = apiVersion.split('/');
    const name = `${plural}.${group}`;
    const shortNames = crd.shortNames.length > 0 ? crd.shortNames : undefined;
    const definition = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name },
      spec: {
        group,
        scope: namespaced ? 'Namespaced' : 'Cluster',
        names: { kind, plural, singular: kind.toLowerCase(), shortNames },
        versions: [
          {
            name: version,
            served: true,
            storage: true,
            subresources: { status: {} },
            additionalPrinterColumns: crd.columns,
            schema: { openAPIV3Schema: schema },
          },
        ],
      },
    };
    if (!sameJson(byName.get(name) ?? definition, definition)) {
      throw new InputError(`two declarations of ${name} differ: a CRD gets one version and one schema, so share one`);
    }
    byName.set(name, definition);
  }
  return [...byName.values()];
}
