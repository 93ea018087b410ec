const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const ROUTES = {
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['host'],
  items: { type: 'object', required: ['host'], properties: { host: { type: 'string' }, to: { type: 'string' } } },
};

const crd = (kind, spec) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.example.com` },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
      },
    ],
  },
});

/** A Part has a keyed list of which only the server knows. */
export const CRDS = [crd('App', OPEN), crd('Part', { type: 'object', properties: { routes: ROUTES } })];
