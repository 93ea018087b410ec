import { firstFew } from '../base/first-few.ts';
import type { Places } from './outage.ts';

/** A clause, such as `zones a, b are down; Node n7 is not ready`. */
export function placesText({ zones, nodes }: Places): string {
  const clause = (noun: string, names: readonly string[], state: string): string[] => {
    const [ending, verb] = names.length > 1 ? ['s', 'are'] : ['', 'is'];
    return names.length > 0 ? [`${noun}${ending} ${firstFew(names, 3).join(', ')} ${verb} ${state}`] : [];
  };
  return [...clause('zone', zones, 'down'), ...clause('Node', nodes, 'not ready')].join('; ');
}
