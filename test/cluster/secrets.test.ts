import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { scratch } from '../explain/files/scratch.ts';
import { ask } from '../inspector/ask.ts';
import { type ControlPlane, describeCluster, eventually, startControlPlane, Troupe } from './control-plane.ts';
import { HAS_POLICIES } from './harness/binaries.ts';

const TYPES = `
import { children, defineActor, defineKind, serviceKind, TerminalError } from 'kube-troupe';
const secrets = defineKind({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets' });
const maps = defineKind({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
const reading = (name, more) =>
  defineActor({ name, subject: serviceKind, inputs: ({ named }) => ({ source: named(secrets, () => 'source') }), ...more });
const plain = ({ inputs }) => atob(inputs.source.data.password);
export default [
  reading('copier', {
    owns: { copies: children(secrets), maps: children(maps) },
    desired: (scope) => ({
      copies: [{ metadata: { name: 'copy' }, stringData: { url: 'db://' + plain(scope), user: 'hunter-user' } }],
      maps: [{ metadata: { name: 'notes', annotations: scope.inputs.source.metadata.annotations } }],
    }),
  }),
  reading('parser', { desired: (scope) => JSON.parse(plain(scope).repeat(9)) }),
  reading('teller', { desired: (scope) => { throw new TerminalError('Weak', 'weak: ' + plain(scope)); } }),
];`;

/** Every value starts with `hunter`, alone or after `db://`. */
const LEAK = /hunter|aHVudGVy|ZGI6Ly9odW50/;

describeCluster("a Secret's values", () => {
  let plane: ControlPlane;
  let actor: string;
  beforeAll(async () => {
    plane = await startControlPlane();
  });
  afterAll(() => plane?.stop());

  /** By `kubectl apply`, which repeats the value in an annotation. */
  const setPassword = (namespace, password) => {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace, name: 'source' },
      stringData: { password },
    };
    return plane.kubectl('apply', '-f', '-', { input: JSON.stringify(secret) });
  };
  async function setUp() {
    actor = `--actor=${join(scratch({ 'types.js': TYPES }), 'types.js')}`;
    const ns = await plane.api.createNamespace();
    await plane.api.createService(ns, 'web');
    await setPassword(ns, 'hunter-one');
    return ns;
  }
  async function run(ns, controllers) {
    const flags = ['--mode=alongside', '--leader-elect=false', '--log-level=debug', `--controllers=${controllers}`];
    const troupe = await plane.startTroupe(['run', ...flags, actor, `--namespace=${ns}`]);
    onTestFinished(() => troupe.stop());
    return troupe.ready();
  }
  async function output(...args) {
    const program = new Troupe([...args, actor, '--kubeconfig', plane.kubeconfig]);
    await program.exited;
    expect(program.stdout + program.stderr).not.toMatch(LEAK);
    return program.stdout;
  }

  it('are masked by plan in every format, which still shows the keys that change', async () => {
    const ns = await setUp();
    const plan = (...args) => output('plan', '-n', ns, ...args);
    expect(await plan()).toContain('+ data.url: "***"');

    const troupe = await run(ns, 'copier');
    await eventually(() => plane.api.get('secrets', ns, 'copy'));
    await troupe.stop();
    expect(troupe.logs.find(({ msg }) => msg === 'starting').types).toBe('copier');
    await setPassword(ns, 'hunter-two');
    const text = await plan();
    expect(text).toMatch(/- data.url: "\*\*\* \(before\)"\s+\+ data.url: "\*\*\* \(after\)"/);
    expect(text).not.toContain('data.user');
    const { update } = JSON.parse(await plan('-o', 'json'));
    expect(update.find(({ kind }) => kind === 'Secret').data).toEqual({ url: '*** (after)', user: '***' });
    expect(await plan('-o', 'yaml')).toContain('user: "***"');
  });

  it('are in no explanation, log line, Event or view, though a policy and the types quote them', async ({ skip }) => {
    skip(!HAS_POLICIES);
    const { api } = plane;
    const ns = await setUp();
    const matchConstraints = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': ns } },
      resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['secrets'] }],
    };
    const [admission, metadata] = ['admissionregistration.k8s.io/v1', { name: 'no-urls' }];
    await api.create(`${admission}/validatingadmissionpolicies`, '', {
      metadata,
      spec: {
        matchConstraints,
        validations: [{ expression: 'false', messageExpression: '"bad: " + string(object.data.url)' }],
      },
    });
    await api.create(`${admission}/validatingadmissionpolicybindings`, '', {
      metadata,
      spec: { policyName: 'no-urls', validationActions: ['Deny'] },
    });
    const probe = { metadata: { generateName: 'probe-' }, stringData: { url: 'db://hunter' } };
    await eventually(() => expect(api.create('secrets', ns, probe)).rejects.toThrow(LEAK));

    expect(await output('explain', `${ns}/web`)).toContain('weak: ***');
    const troupe = await run(ns, 'copier,parser,teller');
    const told = {
      copier: "ValidatingAdmissionPolicy 'no-urls'",
      parser: '*** is not valid JSON',
      teller: 'weak: ***',
    };
    const events = async () => JSON.stringify(await api.list('events', ns));
    const views = await eventually(async () => {
      const frames = [];
      for (const [type, text] of Object.entries(told)) {
        frames.push((await ask(`${troupe.url}/api/stream?type=${type}&key=${ns}/web`)).text);
        for (const shown of [frames.at(-1), troupe.stderr]) expect(shown).toContain(text);
      }
      for (const text of [told.copier, told.teller]) expect(await events()).toContain(text);
      return frames;
    });
    for (const shown of [...views, troupe.stderr, await events()]) expect(shown).not.toMatch(LEAK);
  });
});
