import type { AnyStateNode } from 'xstate';
import type { Actor } from '../../runtime/actor/actor.ts';
import type { ActorType } from '../../runtime/actor-type.ts';

/** The states of the `traffic` region. */
export type Traffic = 'empty' | 'serving' | 'degraded' | 'down';

const COVERING = 'covering';

export function hasTraffic({ machine }: ActorType): boolean {
  return machine?.root.states.traffic !== undefined;
}

export function canCover({ machine }: ActorType): boolean {
  const tagged = (node: AnyStateNode): boolean =>
    node.tags.includes(COVERING) || Object.values(node.states).some(tagged);
  return machine !== undefined && tagged(machine.root);
}

/** Undefined for an actor without the region, or whose subject is leaving. */
export function trafficOf({ ownState }: Actor): Traffic | undefined {
  return /(?:^|,)traffic\.(empty|serving|degraded|down)\b/.exec(ownState)?.[1] as Traffic | undefined;
}

/** What a Service's users get from all of its actors together. */
export function mergedTraffic(actors: readonly Actor[]): Traffic | undefined {
  const each = actors.map(trafficOf);
  if (each.includes('degraded')) return 'degraded';
  if (each.includes('serving')) return each.includes('down') ? 'degraded' : 'serving';
  return each.includes('down') ? 'down' : each.includes('empty') ? 'empty' : undefined;
}

/** It is in a state of its own chart that has the tag `covering`. */
export function isCovering({ type, ownState }: Actor): boolean {
  return ownState.split(',').some((leaf) => {
    let node: AnyStateNode | undefined = type.machine?.root;
    return leaf.split('.').some((key) => (node = node?.states[key])?.tags.includes(COVERING));
  });
}
