import { ApiError } from '../../kube/api-error.ts';
import type { EventRecorder } from '../../kube/event-recorder.ts';
import type { WatchStatus } from './caches.ts';

/** Tells a namespace's own people that a watch in it is forbidden, if Events are not forbidden too. */
export function recordLostNamespace(
  recorder: EventRecorder,
  { namespace, error }: Pick<WatchStatus, 'namespace' | 'error'>,
): void {
  if (namespace === '' || !(error instanceof ApiError) || error.status !== 403) return;
  const about = { apiVersion: 'v1', kind: 'Namespace', namespace, name: namespace };
  recorder.record({
    component: 'kube-troupe',
    about,
    type: 'Warning',
    reason: 'WatchForbidden',
    message: error.message,
  });
}
