import { createMachine } from 'xstate';
import { defineActor, serviceKind } from '../../../src/index.ts';

/** It covers for a Service that has the label `cover: on`. */
export const standIn = defineActor({
  name: 'stand-in',
  subject: serviceKind,
  states: createMachine({
    initial: 'off',
    states: {
      off: { on: { on: 'on' } },
      on: { tags: 'covering', initial: 'a', states: { a: {} }, on: { off: 'off' } },
    },
  }),
  desired: ({ subject, send }) => (send(subject.metadata.labels.cover ?? 'off'), {}),
});
