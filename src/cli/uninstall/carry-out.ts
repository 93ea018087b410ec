import { asError } from '../../base/as-error.ts';
import { endpointSlices } from '../../define/endpoint-slices.ts';
import { legacyEndpoints } from '../../define/legacy-endpoints.ts';
import { patching } from '../../define/own-subject.ts';
import type { ApiClient } from '../../kube/api-client.ts';
import { ApiError } from '../../kube/api-error.ts';
import { inPlainOrder, type WriteSequence } from '../../kube/changeset.ts';
import type { Kind, View } from '../../kube/kind.ts';
import type { Output } from '../../runtime/output.ts';
import { drive } from '../../runtime/writes/outcome.ts';
import { sendWrite } from '../../runtime/writes/send-write.ts';
import type { Departure } from './departure.ts';

const AT_ONCE = 8;

type Job = readonly [Kind, WriteSequence];

/**
 * Makes the writes, each on the condition that its object is still as it was surveyed. One that is not is passed over,
 * for the next survey to find. Returns why any other failed.
 */
export async function carryOut(client: ApiClient, { slices, endpoints, finalized }: Departure): Promise<string[]> {
  // The outputs' own order empties an object that someone's finalizer would keep.
  const removals = (output: Output, objects: readonly View[]): Job[] =>
    objects.flatMap((object) => output.order?.({ delete: [object] }) ?? []).map((sequence) => [output.kind, sequence]);
  const jobs = [
    ...removals(endpointSlices({ managedBy: 'any' }), slices),
    ...removals(legacyEndpoints(), endpoints),
    ...finalized.map(({ kind, object, names }): Job => {
      const finalizers = object.metadata.finalizers?.filter((name) => !names.includes(name));
      return [kind, inPlainOrder(patching(kind, object, { body: { metadata: { finalizers } } }))];
    }),
  ].values();

  const failures: string[] = [];
  const failed = (error: unknown): 'sequence' => {
    if (!(error instanceof ApiError && [404, 409].includes(error.status))) failures.push(asError(error).message);
    return 'sequence';
  };
  const work = async (): Promise<void> => {
    for (const [kind, sequence] of jobs) await drive(sequence, (write) => sendWrite(client, kind, write).catch(failed));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return failures;
}
