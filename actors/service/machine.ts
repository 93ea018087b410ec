import { type AnyStateMachine, createMachine } from 'xstate';
import { region } from './region.ts';
import { traffic } from './traffic.ts';

/** The region that says where a Service's endpoints come from. Its state decides what `desired` returns. */
export const source = region({
  selecting: ['selectorSet', 'Its selector chooses the Pods.'],
  frozen: [
    'selectorLost',
    'Its selector is gone or mistyped. No Pod joins; those listed follow their readiness and deletion.',
  ],
  handingOver: [
    'successorNamed',
    "Another controller is taking over. Ours stay as if frozen, until the other's slices are there.",
  ],
  released: ['letGo', 'What it published is removed.'],
});

export type SourceEvent = 'selectorSet' | 'selectorLost' | 'successorNamed' | 'letGo';

/** A Service that publishes Pods. The runtime adds `sync`, which writes its slices and holds their tracker entry. */
export const serviceMachine: AnyStateMachine = createMachine({
  id: 'service',
  type: 'parallel',
  states: { traffic, source },
});
