import { STATUS_CODES } from 'node:http';
import { type ApiCall, failureOf } from './api-call.ts';
import { ApiError } from './api-error.ts';
import { isSecret } from './is-secret.ts';
import type { TransportResponse } from './transport.ts';
import type { Status } from './wire/codec.ts';
import { codecOf } from './wire/media-types.ts';

const MAX_BODY_BYTES = 2 ** 20;
const MAX_MESSAGE_LENGTH = 1000;
/** A webhook chooses the message, and the work of the patterns below grows with the square of its length. */
const MAX_SEARCHED_LENGTH = 4096;
const MAX_RETRY_AFTER_MS = 600_000;
export const NO_STATUS: Status = { code: 0, reason: '', message: '', causes: [], retryAfterSeconds: 0 };

const AUTHORIZER_DENIAL =
  /User "(.*?)" cannot (\w+) resource "([^"]+)"(?: in API group "([^"]*)")?(?: in the namespace "([^"]+)")?/;

/** A refused patch is quoted with the whole object ahead of the cause. */
const QUOTED_OBJECT = /^ "" is invalid: patch: Invalid value: ".*?[^\\]": /s;

const READS = new Set(['get', 'list', 'watch']);
/** The server's own phrases that say who or what refused a write, and quote no value. */
const HARMLESS = new RegExp(
  [
    AUTHORIZER_DENIAL,
    /(admission|failed calling) webhook "[\w.-]+"( denied the request)?/,
    /ValidatingAdmissionPolicy '[\w.-]+'/,
    /exceeded quota: [\w.-]+/,
    /unknown field "[\w.]+"/,
    /(namespaces|secrets) "[\w.-]+" (not found|already exists)/,
    /field is immutable|cannot set blockOwnerDeletion|illegal base64 data|the object has been modified/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** The error for a reply that is not a success. It copes with any body, such as a proxy's page or half a Status. */
export async function readRefusal(call: ApiCall, response: TransportResponse, now: number): Promise<ApiError> {
  const chunks: Buffer[] = [];
  let size = 0;
  await response
    .read((chunk) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BODY_BYTES) throw new RangeError('The body is too long for an error');
    })
    // The status line is answer enough.
    .catch(() => undefined);
  const status = statusOf(response, Buffer.concat(chunks));
  const header = String(response.headers['retry-after'] ?? '');
  const asked = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - now) / 1000;
  return refusal(call, {
    ...status,
    code: response.status,
    retryAfterSeconds: asked > 0 ? asked : status.retryAfterSeconds,
  });
}

/** The error for a failure Status. */
export function refusal(call: ApiCall, given: Status): ApiError {
  const gist = { ...given, message: given.message.replace(QUOTED_OBJECT, '').slice(0, MAX_SEARCHED_LENGTH) };
  const status = isSecret(call.resource) && !READS.has(call.verb) ? withoutValues(gist) : gist;
  const { code, reason, causes, retryAfterSeconds } = status;
  return new ApiError(failureOf(call, explain(call, status)), {
    status: code,
    reason,
    causes,
    retryAfterMs: retryAfterSeconds > 0 ? Math.min(retryAfterSeconds * 1000, MAX_RETRY_AFTER_MS) : undefined,
  });
}

/** Validation, a policy or a webhook may quote any part of the Secret that it refuses. */
function withoutValues(status: Status): Status {
  const causes = status.causes.map(({ reason, field }) => ({ reason, ...(field && { field }) }));
  const fields = causes.flatMap(({ reason, field }) => (field ? `${field}: ${reason}` : []));
  const parts = [
    ...(status.message.match(HARMLESS) ?? []),
    ...fields,
    "the server's full text may quote the Secret, and is left out",
  ];
  return { ...status, causes, message: parts.join('; ') };
}

function statusOf(response: TransportResponse, body: Buffer): Status {
  try {
    return codecOf(response).status(body);
  } catch {
    const plain = String(response.headers['content-type']).startsWith('text/plain');
    return { ...NO_STATUS, message: plain ? body.toString().trim() : '' };
  }
}

function explain(call: ApiCall, { code, reason, message }: Status): string {
  const label = `(${`${code} ${reason || (STATUS_CODES[code] ?? '')}`.trim()})`;
  if (code === 401) {
    return `the API server rejected the credentials ${label}; the token or certificate has expired or is not for this cluster, so log in again or renew it`;
  }
  const denial = code === 403 ? AUTHORIZER_DENIAL.exec(message) : null;
  if (denial) {
    const [, user, verb, resource, group, namespace] = denial;
    if (user === 'system:anonymous') {
      return `the API server saw no credentials ${label}; give the kubeconfig's user a token or a certificate`;
    }
    const rule = `the RBAC verb "${verb}" on "${resource}"${group ? ` in API group "${group}"` : ''}`;
    return `user "${user}" lacks ${rule} ${label}; grant it with ${namespace ? `a Role in namespace ${namespace}` : 'a ClusterRole'}`;
  }
  const said = message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH)}...` : message;
  const cause = `${said || 'the server refused'} ${label}`;
  if (code === 403 && message.includes('cannot set blockOwnerDeletion')) {
    return `${cause}; grant the RBAC verb "update" on the owner's "finalizers" subresource`;
  }
  if (code === 404 && call.name === undefined) {
    return `${cause}; check that the cluster serves ${call.resource.kind} in ${call.resource.apiVersion}`;
  }
  return cause;
}
