import type { ApiClient } from '../../kube/api-client.ts';
import { ApiError } from '../../kube/api-error.ts';
import type { Write } from '../../kube/changeset.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { NO_SUBRESOURCE } from './outcome.ts';

/** Makes one write, under its preconditions. Returns the object as it was stored or deleted. */
export async function sendWrite(client: ApiClient, kind: Kind, write: Write): Promise<View> {
  const { before, after } = write;
  if (!before) return client.create(kind, after);
  const { namespace, name, uid, resourceVersion } = before.metadata;
  if (write.verb === 'update' && write.patch) {
    const { body, subresource, anyVersion } = write.patch;
    const metadata = { ...(body as { metadata?: object }).metadata, uid, ...(!anyVersion && { resourceVersion }) };
    const patched = client.patch(kind, namespace, name, { ...body, metadata }, subresource);
    return subresource ? patched.catch((error: unknown) => explain(client, error, kind, before)) : patched;
  }
  const metadata = { ...after?.metadata, name, uid, resourceVersion };
  if (after) return client.update(kind, { ...after, metadata });
  await client.delete(kind, namespace, name, { uid, resourceVersion }).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  });
  return before;
}

/** The server answers 404 alike for an object that is gone and for a kind without a status subresource. */
async function explain(client: ApiClient, error: unknown, kind: Kind, { metadata }: View): Promise<never> {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
  const query = { namespace: metadata.namespace, fieldSelector: `metadata.name=${metadata.name}` };
  const live = await client.list(kind, query).catch(() => undefined);
  if (!live?.items.some((object) => object.metadata.uid === metadata.uid)) throw error;
  const cure = 'it exists, so give its CustomResourceDefinition "subresources: { status: {} }"';
  throw new ApiError(`${error.message}; ${cure}`, { status: 404, reason: NO_SUBRESOURCE });
}
