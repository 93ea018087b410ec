import { expect, test } from 'vitest';
import { fromCallback, setup } from 'xstate';
import { children, defineActor, TerminalError } from '../../src/index.ts';
import { aWidget, partKind, plantKind, start, widgetKind } from './rig.ts';

/** A type whose machine takes `busyMs` over each change. */
function slowType({ onChange, busyMs = 1000, invoke }) {
  return defineActor({
    name: 'slow',
    subject: widgetKind,
    inputs: ({ selected }) => ({ plants: selected(plantKind, () => 'tier in (a,b)') }),
    owns: { parts: children(partKind) },
    timeoutMs: 5000,
    machine: (types) =>
      setup({ types: types() }).createMachine({
        context: ({ input }) => ({ scope: input }),
        invoke,
        initial: 'listening',
        states: {
          listening: {
            on: { changed: { target: 'busy', actions: ({ context, event }) => onChange(context.scope, event) } },
          },
          busy: { after: { [busyMs]: 'listening' } },
        },
      }),
  });
}

const aPlant = (name, tier = 'a') => ({
  apiVersion: 'example.com/v1',
  kind: 'Plant',
  metadata: { name, labels: { tier } },
});
const publishPart = (scope) => scope.publish({ parts: [{ metadata: { name: 'p' }, spec: scope.subject.spec }] });

test('changes that arrive while the machine is busy come as one event afterwards', async () => {
  const seen = [];
  const { bed, cluster } = start(slowType({ onChange: (_, { inputs }) => seen.push([...(inputs.plants ?? [])]) }));
  cluster.create(aWidget('w'));
  for (const plant of [aPlant('one'), aPlant('other', 'c'), aPlant('two', 'b')]) {
    await bed.clock.advance(100);
    cluster.create(plant);
  }
  await bed.settle();
  expect(seen).toEqual([[], ['one', 'two']]);
});

test("what a machine published is repaired while it is busy, and the actor shows the machine's state", async () => {
  const { bed, cluster, actor } = start(slowType({ onChange: publishPart }));
  cluster.create(aWidget('w', { size: 1 }));
  await bed.clock.flush();
  cluster.delete('Part', 'default', 'p');
  await bed.clock.flush();
  expect([actor('w').state, cluster.get('Part', 'default', 'p').spec]).toEqual(['busy', { size: 1 }]);
});

test('a restart removes nothing before the machine has published', async () => {
  let onChange = publishPart;
  const { bed, cluster } = start(slowType({ onChange: (scope) => onChange(scope) }));
  cluster.create(aWidget('w'));
  await bed.settle();
  onChange = () => {};
  await bed.restart();
  expect([await bed.settle(), cluster.list('Part').length]).toEqual([[], 1]);
});

test('a machine that stays deaf is restarted', async () => {
  const { bed, cluster, crashes } = start(slowType({ onChange: () => {}, busyMs: 60_000 }));
  cluster.create(aWidget('w'));
  await bed.clock.advance(5001);
  expect(crashes).toEqual(['default/w: no state has taken "changed" for 5000 ms; it is in busy']);
});

test.each(['throws', 'loses its subject'])('a machine that %s leaves no invoked actor running', async (fate) => {
  let running = 0;
  const src = fromCallback(() => {
    running++;
    return () => running--;
  });
  const onChange = ({ subject }) => subject.spec.broken && JSON.parse('{');
  const { bed, cluster } = start(slowType({ onChange, invoke: { src } }));
  cluster.create(aWidget('w'));
  await bed.settle();
  expect(running).toBe(1);
  if (fate === 'throws') cluster.apply(aWidget('w', { broken: true }));
  else cluster.delete('Widget', 'default', 'w');
  await bed.clock.flush();
  expect([running, bed.runtime.status.state.includes('serving')]).toEqual([0, true]);
});

test('a terminal error stops the machine until the next change', async () => {
  const onChange = (scope) => {
    if (scope.subject.spec.bad) throw new TerminalError('BadSpec', 'mend it');
    publishPart(scope);
  };
  const { bed, cluster, crashes, reasons } = start(slowType({ onChange }));
  cluster.create(aWidget('w', { bad: true }));
  await bed.clock.advance(60_000);
  expect([crashes, reasons(), cluster.list('Part')]).toEqual([[], ['BadSpec'], []]);
  cluster.apply(aWidget('w'));
  expect(await bed.settle()).toHaveLength(1);
});
