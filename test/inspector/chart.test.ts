import { expect, test } from 'vitest';
import { createActor, createMachine } from 'xstate';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { defineActor, serviceKind } from '../../src/index.ts';
import { activeStates, labelOf } from '../../src/inspector/chart/chart.ts';
import { chartOf } from '../../src/inspector/chart/chart-of.ts';
import { sketchChart } from '../../src/inspector/chart/sketch-chart.ts';
import { toDefinition } from '../../src/inspector/chart/to-definition.ts';
import { toMermaid } from '../../src/inspector/chart/to-mermaid.ts';
import { toSvg } from '../../src/inspector/chart/to-svg.tsx';
import { typeMachine } from '../../src/inspector/chart/type-machine.ts';
import { rootMachine } from '../../src/runtime/root/root-machine.ts';
import { syncMachine } from '../../src/runtime/actor/sync-machine.ts';
import { playerMachine } from './player.ts';

const player = chartOf(playerMachine(), 'player');
const MACHINES = {
  player: playerMachine(),
  root: rootMachine,
  standard: syncMachine,
  service: typeMachine(endpointSliceType()),
};

test('a chart has every state, with its kind, its actions and what it invokes', () => {
  expect(player.states.map(({ id, type, initial, notes }) => [id, type, initial, ...notes])).toEqual([
    ['', 'compound', false],
    ['off', 'atomic', true, 'entry / note'],
    ['on', 'parallel', false, 'exit / assign'],
    ['on.last', 'history', false],
    ['on.track', 'compound', false],
    ['on.track.loading', 'atomic', true, 'invoke fetchTrack'],
    ['on.track.playing', 'atomic', false],
    ['on.track.crashed', 'atomic', false],
    ['on.volume', 'compound', false],
    ['on.volume.loud', 'atomic', true],
    ['on.volume.quiet', 'atomic', false],
    ['broken', 'final', false],
  ]);
});

test('a chart has every transition, with its trigger and its guard in words', () => {
  expect(player.transitions.map((one) => `${one.source}: ${labelOf(one)} > ${one.targets.join()}`)).toEqual([
    ': unplug > broken',
    'off: changed [and(loaded, not(muted))] > on',
    'off: changed [else] / note > ',
    'off: after patience > on.last',
    'on: changed > ',
    'on: say "hi"; <i> > off',
    'on.track.loading: done > on.track.playing',
    'on.track.loading: error > broken',
    'on.track.playing: after 1500 ms > on.track.playing',
    'on.track.playing: always [inline] > on.track.crashed',
    'on.volume: reset > on.volume.loud',
    'on.volume.loud: mute > on.volume.quiet',
  ]);
});

test('the active states of parallel regions include their ancestors', () => {
  const active = activeStates(player, 'on.track.loading,on.volume.loud');
  expect([...active].sort()).toEqual(['on', 'on.track', 'on.track.loading', 'on.volume', 'on.volume.loud']);
});

test.each(Object.entries(MACHINES))('every transition of the %s machine is drawn', (name, machine) => {
  const chart = chartOf(machine, name);
  const { boxes, arrows } = sketchChart(chart);
  const drawn = [
    ...arrows.flatMap(({ transitions }) => transitions),
    ...boxes.flatMap(({ lines }) => lines.flatMap((line) => line.transitions ?? [])),
  ];
  expect([...new Set(drawn)].sort()).toEqual(chart.transitions.map(({ id }) => id).sort());
});

test.each(Object.entries(MACHINES))('XState makes the same chart from the JSON of the %s machine', (name, machine) => {
  const revived = createMachine(JSON.parse(JSON.stringify(toDefinition(machine))));
  expect(chartOf(revived, name)).toEqual(chartOf(machine, name));
});

test('the JSON runs once its guards are provided', () => {
  const machine = createMachine(toDefinition(syncMachine));
  const guards = new Proxy({}, { get: () => () => false });
  const actor = createActor(createMachine(machine.config, { guards })).start();
  actor.send({ type: 'changed' });
  expect(actor.getSnapshot().value).toBe('queued');
});

test('states with the same answer to an event share a junction', () => {
  const on = { go: [{ guard: 'fast', target: 'x' }, { target: 'y' }] };
  const chart = chartOf(
    createMachine({ initial: 'a', states: { a: { on }, b: { on }, c: { on }, x: {}, y: {} } }),
    'm',
  );
  const arrows = sketchChart(chart).arrows.slice(1);
  expect(arrows.map(({ label, transitions }) => [...label, ...transitions].join())).toEqual([
    'a 0 0,a 0 1',
    'b 0 0,b 0 1',
    'c 0 0,c 0 1',
    '[fast],a 0 0,b 0 0,c 0 0',
    '[else],a 0 1,b 0 1,c 0 1',
  ]);
});

test('an event that leads to a state from all of its siblings is one line there, and no arrow', () => {
  const chart = chartOf(MACHINES.service, 'endpointslice');
  const { boxes, arrows } = sketchChart(chart);
  expect(boxes.find(({ id }) => id === 'traffic.down')?.lines).toMatchObject([
    { text: '← noneReady', transitions: { length: 3 } },
  ]);
  expect(arrows.filter(({ from }) => from.startsWith('traffic.'))).toEqual([]);
  expect(toMermaid(chart).match(/noneReady/g)).toHaveLength(1);
});

test("a type's chart has its own regions, and then sync, which says what the actor owns", () => {
  const regions = chartOf(MACHINES.service, 'endpointslice').states.filter(({ parent }) => parent === '');
  expect(regions.map(({ id, notes }) => [id, ...notes])).toEqual([
    ['traffic'],
    ['source'],
    ['sync', 'owns slices (EndpointSlice)', 'the tracker entry is its own'],
  ]);
});

const toggle = { initial: 'a', states: { a: {}, b: {} } };

test.each([
  ['has no regions', { id: 'gate', ...toggle, on: { go: '#gate.b' } }, 'gate', 'gate.b'],
  ['has no id', { ...toggle, on: { go: '.b' } }, 'machine', 'machine.b'],
  ['has the id sync', { id: 'sync', ...toggle, on: { go: '#sync.b' } }, 'machine', 'machine.b'],
  ['answers above its regions', { id: 'm', type: 'parallel', states: { x: toggle }, on: { go: '.x.b' } }, 'm', 'm.x.b'],
  [
    'has a region named sync',
    { id: 'm', type: 'parallel', states: { sync: { ...toggle, on: { go: '.b' } } } },
    'm',
    'm.sync.b',
  ],
])('a machine that %s is one region beside sync', (_, config, region, target) => {
  const states = createMachine(config as never);
  const type = defineActor({ name: 't', subject: serviceKind, owns: {}, states, desired: () => ({}) });
  const chart = chartOf(createMachine(toDefinition(typeMachine(type))), 't');
  const targetsOf = (event: string) => chart.transitions.find(({ trigger }) => trigger === event)?.targets;
  expect(chart.states.filter(({ parent }) => parent === '').map(({ id }) => id)).toEqual([region, 'sync']);
  expect([targetsOf('go'), targetsOf('after restartDelay')]).toEqual([[target], ['sync.queued']]);
});

test('Mermaid gets nesting and regions, and names stay text', () => {
  const lines = toMermaid(player).split('\n');
  expect(lines[0]).toBe('stateDiagram-v2');
  expect(lines).toContain('      state "track" as s4 {');
  expect(lines).toContain('        [*] --> s5');
  expect(lines).toContain('      --');
  expect(lines).toContain('  s2 --> s1 : say #34;hi#34;#59; #60;i#62;');
});

test('names stay text in the SVG', async () => {
  const svg = await toSvg(player);
  expect(svg).toContain('say &quot;hi&quot;; &lt;i>');
  expect(svg).not.toContain('<i>');
});
