// The package's main declarations do not compile without @types/ws, which it does not bring.
import type { V1EndpointSlice } from '@kubernetes/client-node/dist/gen/models/V1EndpointSlice.js';
import { type EndpointSlice, endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { type ApiCall, failureOf } from '../kube/api-call.ts';
import { ApiError } from '../kube/api-error.ts';
import { NO_STATUS, refusal } from '../kube/refusal.ts';
import type { Status } from '../kube/wire/codec.ts';
import { jsonCodec } from '../kube/wire/json-codec.ts';
import type { Write } from '../kube/changeset.ts';
import type { SliceManifest } from '../endpoints/slices/slice-template.ts';
import type { ApiObject } from './api-object.ts';

/** The part of client-node's DiscoveryV1Api that a Reconciler uses. A refusal rejects with the HTTP status in `code`. */
export interface EndpointSliceClient {
  createNamespacedEndpointSlice(request: { namespace: string; body: V1EndpointSlice }): Promise<ApiObject>;
  replaceNamespacedEndpointSlice(request: {
    namespace: string;
    name: string;
    body: V1EndpointSlice;
  }): Promise<ApiObject>;
  deleteNamespacedEndpointSlice(request: {
    namespace: string;
    name: string;
    body: { preconditions: { uid: string; resourceVersion: string } };
  }): Promise<unknown>;
}

type SliceWrite = Write<EndpointSlice, SliceManifest>;

/** Makes one write, and returns the slice as it was stored or deleted. A refusal rejects with an ApiError. */
export async function sendWrite(client: EndpointSliceClient, write: SliceWrite): Promise<ApiObject> {
  const { namespace = '', name, generateName = '' } = (write.before ?? write.after).metadata;
  try {
    return await send(client, namespace, write);
  } catch (thrown) {
    const error = errorOf(
      { verb: write.verb, resource: endpointSliceKind, namespace, name: name ?? generateName },
      thrown,
    );
    if (write.verb === 'delete' && error instanceof ApiError && error.status === 404) return write.before;
    throw error;
  }
}

async function send(client: EndpointSliceClient, namespace: string, { before, after }: SliceWrite): Promise<ApiObject> {
  if (!before) return client.createNamespacedEndpointSlice({ namespace, body: bodyOf(after) });
  const { name, uid, resourceVersion } = before.metadata;
  if (after) return client.replaceNamespacedEndpointSlice({ namespace, name, body: bodyOf(after) });
  await client.deleteNamespacedEndpointSlice({ namespace, name, body: { preconditions: { uid, resourceVersion } } });
  return before;
}

/** A copy, as views share their parts. client-node takes no string for a time, and the server keeps its own anyway. */
function bodyOf(slice: SliceManifest): V1EndpointSlice {
  const { creationTimestamp: _, deletionTimestamp: __, ...metadata } = slice.metadata;
  return JSON.parse(JSON.stringify({ ...slice, metadata })) as V1EndpointSlice;
}

function errorOf(call: ApiCall, thrown: unknown): Error {
  const { code, body } = Object(thrown) as { code?: unknown; body?: unknown };
  const message = thrown instanceof Error ? thrown.message : typeof thrown === 'string' ? thrown : '';
  const error =
    typeof code === 'number'
      ? refusal(call, { ...statusOf(body, message), code })
      : new Error(failureOf(call, message));
  error.cause = thrown;
  return error;
}

/** client-node hands over the body as text, or parsed. */
function statusOf(body: unknown, message: string): Status {
  try {
    return jsonCodec.status(Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)));
  } catch {
    return { ...NO_STATUS, message: typeof body === 'string' ? body : message };
  }
}
