import { aPod } from '../../../src/sim/builders.ts';
import { UNREADY } from '../../endpoints/pods/unready-pods.ts';

/** `aPod(name)`, with one of the statuses in `UNREADY`. */
export function failingPod(name: string, kind: string, readySince?: number) {
  const pod = aPod(name, { ready: false, readySince, ...(kind === 'unschedulable' && { node: null }) });
  const { status } = UNREADY[kind]!;
  return { ...pod, status: { ...status, ...(readySince && { conditions: pod.status?.conditions }) } };
}
