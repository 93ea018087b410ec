import { children, defineActor, defineKind } from 'kube-troupe';

const kind = (apiVersion, name, namespaced = true) =>
  defineKind({ apiVersion, kind: name, plural: `${name.toLowerCase()}s`, namespaced });

/** Its subject says what the children should be. `children.json` has what the first release wrote with it. */
export default defineActor({
  name: 'app',
  subject: kind('example.com/v1', 'App'),
  owns: {
    deployments: children(kind('apps/v1', 'Deployment')),
    services: children(kind('v1', 'Service')),
    maps: children(kind('v1', 'ConfigMap')),
    roles: children(kind('rbac.authorization.k8s.io/v1', 'ClusterRole', false)),
    parts: children(kind('example.com/v1', 'Part')),
  },
  desired: ({ subject }) => subject.spec,
});
