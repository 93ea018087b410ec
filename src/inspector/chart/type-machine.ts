import { type AnyStateMachine, createMachine } from 'xstate';
import { syncMachine } from '../../runtime/actor/sync-machine.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import { SYNC } from './chart.ts';
import { ownRegionOf } from './ids.ts';
import { toDefinition } from './to-definition.ts';

/** A type's own machine and `syncMachine` as the regions of one machine, which is to be drawn and never run. */
export function typeMachine({ machine, owns }: ActorType): AnyStateMachine {
  const region = ownRegionOf(machine);
  const own = region ? { [region]: { ...machine?.config, id: machine?.id } } : machine?.config.states;
  // Ids are shared by all regions, and the type's machine may have taken this one.
  const sync = JSON.parse(JSON.stringify(toDefinition(syncMachine)).replaceAll('"#sync.', '"#(sync).')) as object;
  const objects = Object.entries(owns).map(
    ([name, { kind, borrowed }]) => `${borrowed ? 'borrows' : 'owns'} ${name} (${kind.kind})`,
  );
  const meta = { notes: objects.length > 0 ? [...objects, 'the tracker entry is its own'] : ['owns nothing'] };
  const description = "How the actor's objects are written, and how it is restarted.";
  return createMachine({
    id: (!region && machine?.id) || '(actor)',
    type: 'parallel',
    states: { ...own, [SYNC]: { ...sync, id: '(sync)', description, meta } },
  });
}
