import { expect, test } from 'vitest';
import { defineActor, status } from '../../src/index.ts';
import { aWidget, start, widgetKind } from './rig.ts';

test("a condition's status may be spelt as it is stored, and anything else is refused", async () => {
  const { bed, cluster, crashes } = start(
    defineActor({
      name: 'teller',
      subject: widgetKind,
      owns: { status: status(widgetKind) },
      desired: ({ subject }) => ({ status: { conditions: [{ type: 'A', status: subject.spec.say, reason: 'B' }] } }),
    }),
  );
  [true, 'True', false, 'False', 'Unknown', 'no'].forEach((say, at) => cluster.create(aWidget(`w${at}`, { say })));
  await bed.clock.advance(100);
  const stored = cluster.list('Widget').map((widget) => widget.status?.conditions[0].status);
  expect(stored).toEqual(['True', 'True', 'False', 'False', 'Unknown', undefined]);
  expect(crashes).toEqual([expect.stringMatching(/w5: the condition A needs .* not "no"/)]);
});
