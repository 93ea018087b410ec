import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { children, defineActor, defineKind, endpointSliceKind, startTroupe, status } from 'kube-troupe';
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { gate } from '../define/rig.ts';
import { workflow } from '../define/workflow.ts';
import { describeCluster, eventually, startControlPlane } from './control-plane.ts';

const TASKS = 'example.com/v1/tasks';
const taskKind = defineKind({ apiVersion: 'example.com/v1', kind: 'Task', plural: 'tasks' });
const configMapKind = defineKind({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
const jobKind = defineKind({ apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs' });
const base = { name: 'tasks', subject: taskKind, owns: { maps: children(configMapKind), status: status(taskKind) } };
const ready = (more = {}) => ({ conditions: [{ type: 'Ready', status: true, reason: 'Done', ...more }] });

function definitionOf(kind, subresources) {
  const plural = `${kind.toLowerCase()}s`;
  const [text, object] = [{ type: 'string' }, (properties) => ({ type: 'object', properties })];
  const condition = object({
    ...Object.fromEntries(['type', 'status', 'reason', 'message', 'lastTransitionTime'].map((key) => [key, text])),
    observedGeneration: { type: 'integer' },
  });
  const openAPIV3Schema = object({
    spec: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    status: object({ done: { type: 'array', items: text }, conditions: { type: 'array', items: condition } }),
  });
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema }, subresources }];
  const spec = { group: 'example.com', scope: 'Namespaced', names: { kind, plural }, versions };
  return { metadata: { name: `${plural}.example.com` }, spec };
}

describeCluster('an actor reports no false success, and leaves nothing behind', () => {
  let plane;
  let api;
  let ns;
  beforeAll(async () => {
    plane = await startControlPlane();
    api = plane.api;
    await api.create('customresourcedefinitions', '', definitionOf('Task', { status: {} }));
    await api.create('customresourcedefinitions', '', definitionOf('Chore', {}));
    for (const resource of [TASKS, 'example.com/v1/chores']) await eventually(() => api.list(resource));
    await plane.startStock({ controllers: ['garbage-collector-controller'] });
  });
  afterAll(() => plane?.stop());
  beforeEach(async () => {
    ns = await api.createNamespace();
  });

  async function run(definition, { elect = false } = {}) {
    const troupe = await startTroupe({
      types: [defineActor({ ...base, ...definition })],
      mode: 'alongside',
      namespaces: [ns],
      kubeconfig: plane.kubeconfig,
      lease: elect && { name: 'tasks', namespace: ns },
    });
    onTestFinished(() => troupe.stop());
    await troupe.ready();
    return troupe;
  }
  const create = (spec = {}) =>
    api.create(TASKS, ns, { apiVersion: 'example.com/v1', kind: 'Task', metadata: { name: 't' }, spec });
  const change = (spec) => api.patch(TASKS, ns, 't', { spec });
  const stored = async () => (await api.get(TASKS, ns, 't')).status;
  const claims = (observedGeneration) =>
    eventually(async () => expect((await stored()).conditions).toMatchObject([{ status: 'True', observedGeneration }]));
  const warned = (text) =>
    eventually(async () =>
      expect(await api.list('events', ns)).toContainEqual(
        expect.objectContaining({ reason: 'WriteFailed', message: expect.stringContaining(text) }),
      ),
    );
  /** Has someone else hold the Lease, and gives the way to free it. */
  async function occupyLease() {
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    const spec = { holderIdentity: 'other', renewTime, leaseDurationSeconds: 3600 };
    await api.create('leases', ns, { metadata: { name: 'tasks' }, spec });
    return () => api.patch('leases', ns, 'tasks', { spec: { holderIdentity: '' } });
  }

  it('a machine that skipped its steps on a standby takes them once it leads', async () => {
    const free = await occupyLease();
    const log = [];
    await create();
    await run(
      { machine: workflow((name, { mayWrite }) => log.push(`${mayWrite ? 'does' : 'skips'} ${name}`)) },
      { elect: true },
    );
    await eventually(() => log.length === 2);
    await free();
    await eventually(async () => expect((await stored()).done).toEqual(['backup', 'migrate']));
    expect(log).toEqual(['skips backup', 'skips migrate', 'does backup', 'does migrate']);
  });

  it('a machine that waited on a standby does not repeat a step that the last leader finished', async () => {
    const [log, waiting] = [[], []];
    const replica = (who) =>
      workflow(async (name, scope) => {
        if (!scope.mayWrite) waiting.push(`${who} ${name}`);
        await eventually(() => scope.mayWrite, { signal: scope.signal });
        if (who === 'first') await (name === 'backup' ? backup.passed : new Promise(() => {}));
        log.push(`${who} ${name}`);
      });
    const backup = gate();
    const first = await run({ machine: replica('first') }, { elect: true });
    await eventually(async () => (await api.get('leases', ns, 'tasks')).spec.holderIdentity !== '');
    await create();
    const seen = [];
    const filter = (task) => seen.push(task.status?.done) > 0;
    await run({ machine: replica('second'), filter }, { elect: true });
    await eventually(() => waiting.includes('second backup'));
    backup.open();
    await eventually(() => expect(seen).toContainEqual(['backup']));
    await first.stop();
    await eventually(async () => expect((await stored()).done).toEqual(['backup', 'migrate']));
    expect(log).toEqual(['first backup', 'second migrate']);
  });

  it('the answer of a "desired" that began on a standby is not written', async () => {
    const free = await occupyLease();
    const [began, watch] = [gate(), await api.watch(TASKS, ns)];
    await create();
    const desired = async ({ mayWrite, signal }) => {
      began.open();
      if (!mayWrite) await once(signal, 'abort');
      return { status: { done: [mayWrite ? 'done' : 'skipped'] } };
    };
    await run({ desired, timeoutMs: 600_000 }, { elect: true });
    await began.passed;
    await free();
    await eventually(() => watch.events.length > 1);
    expect(watch.events.map(({ object }) => object.status?.done)).toEqual([undefined, ['done']]);
  });

  it('a call is aborted when the Lease is lost, and may no longer act', async () => {
    const scopes = [];
    const desired = (scope) =>
      scope.mayWrite && scopes.push(scope) ? once(scope.signal, 'abort').then(() => ({})) : {};
    await create();
    await run({ desired, timeoutMs: 600_000 }, { elect: true });
    await eventually(() => scopes.length > 0);
    await api.patch('leases', ns, 'tasks', { spec: { holderIdentity: 'other', leaseDurationSeconds: 3600 } });
    await eventually(() => scopes[0].signal.aborted);
    expect(scopes[0].mayWrite).toBe(false);
  });

  it('a slow "desired" claims the generation that it saw', async () => {
    const [began, slow, seen, watch] = [gate(), gate(), [], await api.watch(TASKS, ns)];
    const desired = async ({ subject }) => {
      began.open();
      await slow.passed;
      return { status: ready({ message: subject.spec.say }) };
    };
    await run({ desired, filter: ({ spec }) => seen.push(spec.say) > 0 });
    await create({ say: 'one' });
    await began.passed;
    await change({ say: 'two' });
    await eventually(() => seen.includes('two'));
    slow.open();
    const said = () => watch.events.flatMap(({ object }) => object.status?.conditions ?? []);
    await eventually(() =>
      expect(said()).toMatchObject([
        { observedGeneration: 1, message: 'one' },
        { observedGeneration: 2, message: 'two' },
      ]),
    );
  });

  it.each([
    ['a bad value', { data: { 'no key': '' } }, '422'],
    ['a misspelt field', { dta: { a: '' } }, '/t: strict decoding error: unknown field "dta"'],
  ])('kubectl wait does not pass for a generation whose child has %s', async (_, bad, cause) => {
    const troupe = await run({
      desired: ({ name, subject }) => ({ maps: [{ metadata: { name }, ...subject.spec.map }], status: ready() }),
    });
    const failures = [];
    troupe.bus.on('write', ({ error }) => error && failures.push(error));
    const wait = () => plane.startKubectl(['wait', '-n', ns, 'task/t', '--for=condition=Ready', '--timeout=0']).exited;
    await create();
    await claims(1);
    await change({ map: bad });
    await warned(cause);
    await eventually(() => failures.length > 1);
    const failed = { status: 'False', reason: 'WriteFailed', message: expect.stringContaining(cause) };
    await eventually(async () => expect((await stored()).conditions).toMatchObject([failed]));
    expect(await wait()).toBe(1);
    await change({ map: null });
    await claims(3);
    expect(await wait()).toBe(0);
  });

  it('a slice with a misspelt field is not made, although slices go as protobuf', async () => {
    const endpoints = [{ addresses: ['192.0.2.1'], conditions: { redy: false } }];
    const slice = { metadata: { name: 's' }, addressType: 'IPv4', ports: [], endpoints };
    await run({ owns: { slices: children(endpointSliceKind) }, desired: () => ({ slices: [slice] }) });
    await create();
    await warned('unknown field "endpoints[0].conditions.redy"');
    expect(await api.list('endpointslices', ns)).toEqual([]);
  });

  it('a finished step is stored although the next one fails at once', async () => {
    const steps = [];
    const step = (name) => {
      if (steps.push(name) > 1) throw new Error('bad spec');
      return new Promise((resolve) => setTimeout(resolve, 50));
    };
    await run({ machine: workflow(step) });
    await create();
    await eventually(() => expect(steps.slice(0, 3)).toEqual(['backup', 'migrate', 'migrate']));
  });

  it('a new child with a misspelt field deep inside is not made', async () => {
    const spec = { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a', arg: [''] }] } } };
    await run({ owns: { jobs: children(jobKind) }, desired: () => ({ jobs: [{ metadata: { name: 'j' }, spec }] }) });
    await create();
    await warned('unknown field "spec.template.spec.containers[0].arg"');
    expect(await api.list('batch/v1/jobs', ns)).toEqual([]);
  });

  it.each([
    ['status.dnoe', { dnoe: ['backup'], ...ready() }],
    ['status.conditions[0].mesage', ready({ mesage: 'fine' })],
  ])('a status with the misspelt field %s is refused', async (path, misspelt) => {
    await run({ desired: () => ({ status: misspelt }) });
    await create();
    await warned(`/t: strict decoding error: unknown field "${path}"`);
    const failed = expect.objectContaining({ status: 'False', message: expect.stringContaining(path) });
    await eventually(async () => expect(await stored()).toEqual({ conditions: [failed] }));
  });

  it('a child Job takes its Pods with it', async () => {
    const spec = { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a' }] } } };
    const desired = ({ subject }) => ({ jobs: subject.spec.run ? [{ metadata: { name: 'j' }, spec }] : [] });
    await run({ owns: { jobs: children(jobKind) }, desired });
    await create({ run: true });
    const { uid } = (await eventually(() => api.get('batch/v1/jobs', ns, 'j'))).metadata;
    const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name: 'j', uid, controller: true }];
    await api.create('pods', ns, { metadata: { name: 'j-1', ownerReferences }, spec: spec.template.spec });
    await change({ run: false });
    await eventually(async () => expect(await api.list('pods', ns)).toEqual([]));
  });

  it('a kind without a status subresource gets a log line and an Event that name the cure', async () => {
    const folder = join(plane.dir, 'chores');
    mkdirSync(join(folder, 'node_modules'), { recursive: true });
    symlinkSync(fileURLToPath(new URL('../..', import.meta.url)), join(folder, 'node_modules/kube-troupe'));
    const source = `
      import { defineActor, defineKind, status } from 'kube-troupe';
      const subject = defineKind({ apiVersion: 'example.com/v1', kind: 'Chore', plural: 'chores' });
      const desired = () => ({ status: { done: ['all'] } });
      export default defineActor({ name: 'chores', subject, owns: { status: status(subject) }, desired });`;
    writeFileSync(join(folder, 'chores.ts'), source);
    const flags = ['--mode=alongside', '--leader-elect=false', '--controllers=chores'];
    const troupe = await plane.startTroupe(['run', ...flags, `--actor=${join(folder, 'chores.ts')}`]);
    onTestFinished(() => troupe.stop());
    await api.create('example.com/v1/chores', ns, {
      apiVersion: 'example.com/v1',
      kind: 'Chore',
      metadata: { name: 'c' },
    });
    const cure = 'subresources: { status: {} }';
    await warned(cure);
    await troupe.until(() => expect(troupe.logs.filter(({ msg }) => msg.includes(cure))).toHaveLength(1));
  });

  it('a subject with a bad selector is finalized after its timed-out "desired" has ended', async () => {
    const [log, slow, seen] = [[], gate(), []];
    await api.create('configmaps', ns, { metadata: { name: 'account' } });
    await run({
      timeoutMs: 100,
      filter: ({ metadata }) => seen.push(metadata.deletionTimestamp) > 0,
      inputs: ({ named, selected }) => ({
        chosen: selected(configMapKind, ({ spec }) => spec.selector),
        account: named(configMapKind, () => 'account'),
      }),
      async desired({ signal }) {
        await once(signal, 'abort');
        log.push('aborted');
        await slow.passed;
        log.push('ended');
        return {};
      },
      finalize: ({ inputs }) => void log.push(`finalized with ${inputs.account.metadata.name}`),
    });
    await create({ selector: 'a=b' });
    await eventually(() => log.length > 0);
    await change({ selector: 'a in (b' });
    await api.delete(TASKS, ns, 't');
    await eventually(() => seen.some(Boolean));
    slow.open();
    await eventually(async () => expect(await api.list(TASKS, ns)).toEqual([]));
    expect(log).toEqual(['aborted', 'ended', 'finalized with account']);
  });
});
