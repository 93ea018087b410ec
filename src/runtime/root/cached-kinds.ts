import type { Kind } from '../../kube/kind.ts';
import { bothSelectors } from '../../kube/selects.ts';
import type { ActorType } from '../actor-type.ts';

/** The kind as it is listed and watched. Of one that the types only own, that is no more than what bears their label. */
export function cachedAs(kind: Kind, types: readonly ActorType[]): Kind {
  const reads = ({ subject, veto, inputs }: ActorType): boolean =>
    subject === kind || veto?.kind === kind || Object.values(inputs).some(({ kinds }) => kinds.includes(kind));
  const users = types.filter(({ kinds }) => kinds.includes(kind));
  const outputs = users.flatMap(({ owns }) => Object.values(owns).filter((output) => output.kind === kind));
  const [label, ...otherLabels] = new Set(outputs.map((output) => output.label));
  if (!label || otherLabels.length > 0 || users.some(reads)) return kind;
  const names = users.map(({ name }) => name).sort();
  return { ...kind, ...bothSelectors(kind, { labelSelector: `${label} in (${names.join()})` }) };
}
