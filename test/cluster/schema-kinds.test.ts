import { defineActor } from 'kube-troupe';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { customResourceDefinitions } from '../../src/cli/custom-resource-definitions.ts';
import { toYaml } from '../../src/cli/to-yaml.ts';
import { ACCEPTED, aGadget, bareKind, DEFAULTS, gadgetKind, REFUSED } from '../define/kind-cases.ts';
import { type ControlPlane, describeCluster, eventually, startControlPlane } from './control-plane.ts';

const GADGETS = '/apis/example.com/v1/namespaces/default/gadgets';

describeCluster('the CRD of a schema, as TestBed serves it', () => {
  let plane: ControlPlane;
  const create = (spec, name = 'a', query = '&dryRun=All') =>
    plane.api.request('POST', `${GADGETS}?fieldValidation=Strict${query}`, aGadget(name, spec));

  beforeAll(async () => {
    plane = await startControlPlane();
    const types = [gadgetKind, bareKind].map((subject) => defineActor({ name: 'a', subject, desired: () => ({}) }));
    await plane.kubectl('apply', '--warnings-as-errors', '-f', '-', {
      input: toYaml(customResourceDefinitions(types)),
    });
    await eventually(() => plane.kubectl('wait', '--for=condition=Established', 'crd', '--all'));
  });
  afterAll(() => plane?.stop());

  test.concurrent.each(ACCEPTED.map(([given, stored = given]) => [given, stored]))(
    'stores %j',
    async (given, stored) => {
      expect((await create(given)).spec).toEqual({ ...DEFAULTS, ...stored });
    },
  );

  test.concurrent.each(REFUSED)('refuses %j', async (given, named) => {
    await expect(create(given)).rejects.toThrow(named);
  });

  test('has transition rules, a status subresource, a short name and columns', async () => {
    await create({ disk: 'one' }, 'kept', '');
    const patch = (name, body) => plane.api.patch('example.com/v1/gadgets', 'default', name, body);
    await expect(patch('kept', { spec: { disk: 'two' } })).rejects.toThrow('is immutable');
    const ready = {
      type: 'Ready',
      status: 'True',
      reason: 'Up',
      message: '',
      lastTransitionTime: '2025-01-01T00:00:00Z',
    };
    await patch('kept/status', { status: { conditions: [ready] } });
    expect(await plane.kubectl('get', 'gad')).toMatch(/NAME +MAX +AT +READY +AGE\nkept +3 +True/);
  });

  test('gives a spec that may be left out its defaults', async () => {
    const bare = { apiVersion: 'example.com/v1', kind: 'Bare', metadata: { name: 'a' } };
    expect((await plane.api.create('example.com/v1/bares', '', bare)).spec).toEqual({ size: 2 });
  });
});
