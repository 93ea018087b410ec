import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../base/input-error.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import type { Metric } from '../../runtime/metric.ts';

/** Throws `InputError` for a declared metric that Prometheus would refuse, or that clashes with another. */
export function checkMetrics(types: readonly ActorType[]): void {
  const declared = new Map<string, { type: string; shape: unknown }>();
  for (const { name: type, metrics = [] } of types) {
    for (const metric of metrics) {
      const shape = [metric.type, metric.labels ?? [], metric.buckets];
      const first = declared.get(metric.name) ?? { type, shape };
      declared.set(metric.name, first);
      const clash = isDeepStrictEqual(first.shape, shape)
        ? undefined
        : `${first.type} declares it otherwise; rename one`;
      const fault = faultOf(metric) ?? clash;
      if (fault) throw new InputError(`the type ${type} cannot declare the metric "${metric.name}": ${fault}`);
    }
  }
}

function faultOf({ name, help, type, labels = [], buckets = [] }: Metric): string | undefined {
  if (!/^[a-z_:][\w:]*$/i.test(name)) return 'use only letters, digits and underscores';
  if (
    /^(workqueue|leader_election|process|nodejs|troupe_(actors?|build|cache|queue|rival|service_(down|covered|outages?)|type|watch|writes?))(_|$)/.test(
      name,
    )
  )
    return "names like it are the runtime's; choose another";
  if (!help) return 'give it a help text';
  if (!['counter', 'gauge', 'histogram'].includes(type)) return 'its type must be counter, gauge or histogram';
  const label = labels.find((each) => !/^(?!__)[a-z_]\w*$/i.test(each) || (type === 'histogram' && each === 'le'));
  if (label !== undefined) return `"${label}" cannot be a label's name; choose another`;
  return buckets.some((bound, at) => bound <= (buckets[at - 1] ?? -Infinity)) ? 'its buckets must rise' : undefined;
}
