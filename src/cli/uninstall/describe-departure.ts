import { MANAGED_BY_LABEL } from '../../endpoints/slices/slice-labels.ts';
import { count } from '../../explain/wording.ts';
import { objectKey, type SubjectName, type View } from '../../kube/kind.ts';
import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import type { Departure, Finalized, Loss } from './departure.ts';

const keyOf = ({ namespace, name }: SubjectName): string => objectKey(namespace, name);
const nameOf = (kind: string, { metadata: { namespace, name } }: View) => ({ kind, namespace, name });

/** The answer of `-o json`. */
export function departureObject(departure: Departure): object {
  const { slices, endpoints, finalized, handedBack, kept, states, losses } = departure;
  const names = (objects: Departure['handedBack']) => objects.map((object) => nameOf(object.kind, object));
  const finalizers = (all: readonly Finalized[]) =>
    all.map(({ kind, object, names }) => ({ ...nameOf(kind.kind, object), finalizers: names }));
  return {
    remove: names([...slices, ...endpoints]),
    release: finalizers(finalized),
    handBack: names(handedBack),
    keep: [
      ...names([...kept.slices, ...kept.endpoints]),
      ...finalizers(kept.finalized),
      ...states.map((state) => nameOf('Secret', state)),
    ],
    services: losses,
  };
}

export function departureLines({
  slices,
  endpoints,
  finalized,
  handedBack,
  kept,
  states,
  losses,
}: Departure): string[] {
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [heading, ...lines.map((line) => `  ${line}`), ''] : [];
  const back = ['EndpointSlice', 'Endpoints'].flatMap((kind) => {
    const { length } = handedBack.filter((object) => object.kind === kind);
    return length > 0 ? [count(length, `${kind} object`)] : [];
  });
  return [
    ...section('Hand back as they are, to the stock controllers, which must be running:', back),
    ...section('Remove:', [...slices.map(sliceLine), ...endpoints.map(endpointsLine)]),
    ...section('Take off finalizers, without their clean-up:', finalized.map(finalizerLine)),
    ...section('Keep, unless --actor names their type:', [
      ...kept.slices.map(sliceLine),
      ...kept.endpoints.map(endpointsLine),
      ...kept.finalized.map(finalizerLine),
    ]),
    ...section(
      'Keep, for a later install to resume its durable machines from:',
      states.map(({ metadata }) => `Secret ${keyOf(metadata)}`),
    ),
    ...section('Services that lose their endpoints:', losses.filter(({ loses }) => loses === 'all').map(lossLine)),
    ...section('Services that keep some:', losses.filter(({ loses }) => loses !== 'all').map(lossLine)),
  ];
}

function sliceLine({ metadata }: EndpointSlice): string {
  return `EndpointSlice ${keyOf(metadata)} (${metadata.labels[MANAGED_BY_LABEL] ?? 'no manager'})`;
}

function endpointsLine({ metadata }: View): string {
  return `Endpoints ${keyOf(metadata)}`;
}

function finalizerLine({ kind, object, names }: Finalized): string {
  return `${kind.kind} ${keyOf(object.metadata)} (${names.join(', ')})`;
}

function lossLine(loss: Loss): string {
  const { loses, ready, left, selector } = loss;
  if (loses === 'fallback') return `${keyOf(loss)} loses only its fallback`;
  const cure = selector ? `; to keep them, first give it spec.selector: ${JSON.stringify(selector)}` : '';
  return `${keyOf(loss)} goes from ${count(ready, 'ready endpoint')} to ${left}${cure}`;
}
