import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME } from '../../oracle/snapshot.ts';
import type { Sight } from '../history.ts';
import { isPodReady } from '../operations/pods.ts';
import { addressOf } from '../parts/pod-model.ts';
import type { World } from '../world.ts';
import { familyOf, slicesOf } from './slice-facts.ts';
import { isClosing } from './is-closing.ts';
import type { Write } from './write.ts';

export const isOfPod = ({ targetRef }: Json): boolean => targetRef?.kind === 'Pod' && Boolean(targetRef.uid);

/** What a published address of a Pod should be now; undefined if the Pod is gone. */
export function followed(sight: Sight, service: Json, ip: string, { name, uid }: Json) {
  const pod = sight.get('Pod', service.metadata.namespace, name);
  if (pod?.metadata.uid !== uid || ['Failed', 'Succeeded'].includes(pod.status.phase)) return undefined;
  const address = addressOf(pod, familyOf(ip));
  const terminating = Boolean(pod.metadata.deletionTimestamp);
  const ready = Boolean(address && (service.spec.publishNotReadyAddresses || (isPodReady(pod) && !terminating)));
  return { ip: address ?? ip, ready, terminating };
}

const listed = (slice: Json): string[] =>
  (slice.endpoints ?? []).map((it) => `${it.addresses[0]} ${it.targetRef?.uid} ${it.conditions?.ready !== false}`);

/** What a frozen slice should list. */
function due(sight: Sight, service: Json, slice: Json): string[] {
  return (slice.endpoints ?? []).flatMap((endpoint) => {
    if (!isOfPod(endpoint)) return listed({ endpoints: [endpoint] });
    const now = followed(sight, service, endpoint.addresses[0], endpoint.targetRef);
    return now ? [`${now.ip} ${endpoint.targetRef.uid} ${now.ready}`] : [];
  });
}

/** Whether the write only makes a slice follow its Pods. A new slice can only take what is over another's limit. */
export function onlyFollows({ before, after }: Write, sight: Sight, service: Json, world: World): boolean {
  const { namespace, labels, ownerReferences } = after.metadata;
  if (!before) {
    const uids = (slice: Json) => (slice.endpoints ?? []).map(({ targetRef }) => targetRef?.uid);
    const others = slicesOf(sight, labels[MANAGED_BY], namespace, labels[SERVICE_NAME]).filter((it) => it !== after);
    return others.some((other) => uids(other).length > 0 && uids(after).every((uid) => uids(other).includes(uid)));
  }
  if (JSON.stringify(ownerReferences) !== JSON.stringify(before.metadata.ownerReferences)) return false;
  const all = due(sight, service, before);
  return [all, all.slice(0, world.settings.flags.limit)].some((it) => it.join() === listed(after).join());
}

/** No slice that one of our types answers for, terminating or not, says of a Pod what is not so. */
export function deadAddresses(world: World, parts = world.parts): string[] {
  const { now } = world.history;
  return now.list('EndpointSlice').flatMap((slice) => {
    const { namespace, name, labels = {} } = slice.metadata;
    const service = now.get('Service', namespace, labels[SERVICE_NAME]);
    const isOurs = parts.some(({ slices }) => slices?.frozen && slices.managedBy === labels[MANAGED_BY]);
    const held = !service && isOurs && labels[SERVICE_NAME] && slice.metadata.deletionTimestamp;
    if (held && listed(slice).length > 0) return [`the slice ${namespace}/${name} outlasts its Service unemptied`];
    if (!service || isClosing(now, service)) return [];
    const answers = isOurs || (labels[MANAGED_BY] === POD_SLICES && parts.some(({ adopts }) => adopts?.(service)));
    const [is, should] = [listed(slice).join(), due(now, service, slice).join()];
    return answers && is !== should ? [`the slice ${namespace}/${name} has [${is}] for [${should}]`] : [];
  });
}

/** The same for an Endpoints object that no selector feeds. */
export function deadLegacyAddresses(sight: Sight, service: Json): string[] {
  const { namespace, name } = service.metadata;
  const { metadata, subsets = [] } = sight.get('Endpoints', namespace, name) ?? {};
  const ours = metadata?.labels?.['endpoints.kubernetes.io/managed-by'] && !isClosing(sight, service);
  if (!ours || 'control-plane.alpha.kubernetes.io/leader' in (metadata.annotations ?? {})) return [];
  return subsets.flatMap((subset) =>
    ['addresses', 'notReadyAddresses'].flatMap((list) =>
      (subset[list] ?? []).filter(isOfPod).flatMap(({ ip, targetRef }) => {
        const now = followed(sight, service, ip, targetRef);
        const right = now?.ip === ip && now.ready === (list === 'addresses');
        return right ? [] : [`the Endpoints ${namespace}/${name} has ${ip} in its ${list}`];
      }),
    ),
  );
}
