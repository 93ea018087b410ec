import { hintFaults } from '../../oracle/hint-faults.ts';
import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME, type Snapshot } from '../../oracle/snapshot.ts';
import type { Due, SliceModel } from '../part.ts';
import type { World } from '../world.ts';
import { deadAddresses } from './frozen.ts';
import { isClosing } from './is-closing.ts';
import { entriesOf, factsOf, familyOf, mapText, mismatches, portText, slicesOf } from './slice-facts.ts';

/** How the cluster differs from the models, a line each. */
export function stateFaults(world: World, parts = world.parts): string[] {
  const { now } = world.history;
  const faults = [...parts.flatMap((part) => part.faults?.(world) ?? []), ...deadAddresses(world, parts)];
  for (const { model, namespace, name, due, slices } of maintained(world, parts)) {
    for (const fault of sliceFaults(slices, due, model, world.settings.flags.limit)) {
      faults.push(`${namespace}/${name} by ${model.managedBy} ${fault}`);
    }
  }
  if (faults.length > 0 || !parts.some(({ slices }) => slices?.managedBy === POD_SLICES)) return faults;
  const services = now.list('Service').filter((service) => !isClosing(now, service));
  return hintFaults({ services, nodes: now.list('Node'), endpointslices: now.list('EndpointSlice') } as Snapshot);
}

/** Each set of slices that the controller must bring to a certain state. */
export function* maintained(world: World, parts = world.parts) {
  const [{ now }, { settings }] = [world.history, world];
  const keys = new Set([
    ...now.list('Service').map(({ metadata }) => `${metadata.namespace}/${metadata.name}`),
    ...now.list('EndpointSlice').map(({ metadata }) => `${metadata.namespace}/${metadata.labels?.[SERVICE_NAME]}`),
  ]);
  for (const { slices: model } of parts) {
    for (const key of model ? keys : []) {
      const [namespace, name] = key.split('/');
      const due = model.due(now, namespace, name, settings.flags);
      if (!due || due.alsoAllowed || (due.owner && isClosing(now, due.owner))) continue;
      const slices = slicesOf(now, model.managedBy, namespace, name).filter(
        ({ metadata }) => !metadata.deletionTimestamp,
      );
      // A slice that an outsider has emptied may stay while its ports are in use, as under the stock controller.
      const groupOf = ({ addressType, ports }) => `${addressType} ${(ports ?? []).map(portText).sort().join()}`;
      const inUse = slices.filter(({ endpoints, ports }) => endpoints?.length && ports?.length).map(groupOf);
      yield {
        model,
        namespace,
        name,
        due,
        slices: slices.filter((it) => it.endpoints?.length || !inUse.includes(groupOf(it))),
      };
    }
  }
}

function sliceFaults(slices: Json[], due: Due, model: SliceModel, limit: number): string[] {
  const unused = (due.placeholders ?? []).filter(
    (family) => !due.entries.some(({ endpoint }) => familyOf(endpoint.addresses[0]) === family),
  );
  const empty = slices.filter(({ endpoints }) => !endpoints?.length);
  const faults = mismatches(
    [...factsOf(slices.flatMap(entriesOf), model), ...empty.map(({ addressType }) => `an empty ${addressType} slice`)],
    [...factsOf(due.entries, model), ...unused.map((family) => `an empty ${family} slice`)],
  );
  const labels = (map) => mapText({ ...map, [SERVICE_NAME]: undefined, [MANAGED_BY]: undefined });
  for (const { metadata, endpoints } of slices) {
    const say = (fault: string) => faults.push(`has a slice ${metadata.name} ${fault}`);
    if (endpoints?.length > limit) say('over the limit');
    if (!metadata.ownerReferences?.some(({ uid }) => uid === due.owner?.metadata.uid)) say('of another owner');
    if (labels(metadata.labels) !== labels(due.labels)) say(`with the labels ${labels(metadata.labels)}`);
    if (model.exactAnnotations && mapText(metadata.annotations) !== mapText(due.annotations))
      say('with other annotations');
  }
  return faults;
}
