import type { Kind, Labels, Manifest, View } from '../kube/kind.ts';
import type { StateOutput } from '../runtime/actor/durable/stored-state.ts';
import { defineKind } from './define-kind.ts';

/** Its value is the type's name. */
const LABEL = 'kube-troupe.dev/state-of';
const SECRET_TYPE = 'kube-troupe.dev/machine-state';
const SECRET = { apiVersion: 'v1', kind: 'Secret' };

type Secret = View & { readonly data?: Labels };

/**
 * A durable machine's state: a Secret, as a context may hold one. It is named by its subject's UID, so a namesake finds
 * none. Its reference is no controller's, so the garbage collector takes it with the subject and no `children` adopts it.
 * `home` is the namespace for a cluster-scoped subject's.
 */
export function stateSecret(type: string, subjectKind: Kind, home = 'kube-system'): StateOutput<Secret> {
  const labelSelector = `${LABEL}=${type}`;
  const nameOf = ({ metadata }: View): string => `${type}-${metadata.uid}`;
  const find = (objects: readonly Secret[], subject: View): Secret | undefined =>
    objects.find(({ metadata }) => metadata.name === nameOf(subject));
  return {
    kind: defineKind<{ data?: Labels }>({ ...SECRET, plural: 'secrets', labelSelector }),
    verbs: ['create', 'patch', 'delete'],
    owners: [],
    home: subjectKind.namespaced ? undefined : home,
    query: () => ({ labelSelector }),
    subjectOf({ metadata: { namespace = '', labels, ownerReferences } }) {
      const owner = ownerReferences?.find(({ kind }) => kind === subjectKind.kind);
      if (!owner || labels?.[LABEL] !== type) return undefined;
      if (subjectKind.namespaced) return { namespace, name: owner.name };
      // Or whoever may write Secrets in any namespace could plant a state.
      return namespace === home ? { namespace: '', name: owner.name } : undefined;
    },
    read(objects, subject) {
      const secret = find(objects, subject);
      if (!secret) return undefined;
      const { uid, namespace, name } = secret.metadata;
      const text = Buffer.from(secret.data?.state ?? '', 'base64').toString();
      return { uid, text, title: `the Secret ${namespace}/${name}` };
    },
    plan(text, { objects, subject }) {
      const [before, data] = [find(objects, subject), { state: Buffer.from(text).toString('base64') }];
      if (before) return { update: [{ before, after: { ...before, ...SECRET, data }, patch: { body: { data } } }] };
      const { namespace, name, uid, resourceVersion } = subject.metadata;
      const ownerReferences = [{ apiVersion: subjectKind.apiVersion, kind: subjectKind.kind, name, uid }];
      const metadata = {
        namespace: namespace || home,
        name: nameOf(subject),
        labels: { [LABEL]: type },
        ownerReferences,
      };
      // The state of a deleted subject may be seen to go before the subject is, and must not be made again.
      return { create: [{ ...SECRET, type: SECRET_TYPE, metadata, data } as Manifest], ifSubjectAt: resourceVersion };
    },
    release: (objects, { subject }) => ({
      delete: subject ? objects.filter(({ metadata }) => !metadata.deletionTimestamp) : [],
    }),
  };
}
