import { describe, expect, it } from 'vitest';
import { node, pod, pods, service } from './manifests.ts';
import { troupeOn } from './troupe.ts';

const n1 = node({ name: 'n1', zone: 'a' });
const plan = async (objects: object[], ...args: string[]) =>
  JSON.parse((await troupeOn(objects, 'plan', '-o', 'json', ...args)).stdout);

describe('plan', () => {
  it('is empty once it has been applied, and --exit-code tells', async () => {
    const objects = [service(), n1, ...pods(150)];
    const { create, ...rest } = await plan(objects);
    expect(create.map((each: any) => each.endpoints?.length ?? each.kind)).toEqual([100, 50, 'Endpoints']);
    expect(rest).toEqual({ update: [], delete: [] });
    expect((await troupeOn(objects, 'plan')).code).toBe(0);
    expect((await troupeOn(objects, 'plan', '--exit-code')).code).toBe(1);
    expect(await troupeOn([...objects, ...create], 'plan', '--exit-code')).toEqual({
      code: 0,
      stdout: 'No changes.\n',
      stderr: '',
    });
  });

  it('sees every Service and every slice of a large cluster', async () => {
    const services = Array.from({ length: 1200 }, (_, n) => {
      const one = service();
      return { ...one, metadata: { ...one.metadata, name: `s${n}` } };
    });
    const { create } = await plan(services, '--controllers=endpointslice');
    expect(create).toHaveLength(1200);
    const again = await plan([...services, ...create], '--controllers=endpointslice');
    expect(again).toEqual({ create: [], update: [], delete: [] });
  });

  it('shows only the lines that change, the old above the new', async () => {
    const { create } = await plan([service(), n1, ...pods(3)]);
    const { stdout } = await troupeOn(
      [service(), n1, pod(1), pod(2, { ready: false }), pod(10), ...create],
      'plan',
      '--controllers=endpointslice',
    );
    expect(stdout).toBe(`~ update EndpointSlice default/web-1 (endpointslice, for default/web)
    - endpoint 10.0.0.2 ready, Pod web-2, Node n1, zone a
    + endpoint 10.0.0.2 not ready, Pod web-2, Node n1, zone a
    - endpoint 10.0.0.3 ready, Pod web-3, Node n1, zone a
    + endpoint 10.0.0.10 ready, Pod web-10, Node n1, zone a

Plan: 0 to create, 1 to update, 0 to delete.
`);
  });

  it('shows a change that its summary has no word for', async () => {
    const withUid = (uid: string) => [service(), n1, pod(1, { metadata: { uid } })];
    const { stdout } = await troupeOn([...withUid('new'), ...(await plan(withUid('old'))).create], 'plan');
    expect(stdout).toContain('+ endpoints[0].targetRef.uid: "new"');
  });

  it('lists whole objects to delete', async () => {
    const { create } = await plan([service({ ipFamilyPolicy: 'PreferDualStack' }), n1, pod(1)]);
    expect((await plan([service(), n1, pod(1), ...create])).delete).toMatchObject([
      { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', addressType: 'IPv6' },
    ]);
  });

  it('takes a Service for headless only if it says so', async () => {
    const labels = async (spec: object) => Object.keys((await plan([service(spec)])).create[0].metadata.labels);
    expect(await labels({})).not.toContain('service.kubernetes.io/headless');
    expect(await labels({ clusterIP: 'None' })).toContain('service.kubernetes.io/headless');
  });

  it("takes a manifest for an edit of the Service that owns the dump's slices", async () => {
    const { create } = await plan([service({}, { uid: 'u' }), n1, pod(1)]);
    expect(await plan([service(), n1, pod(1), ...create])).toEqual({ create: [], update: [], delete: [] });
  });

  it('keeps to the namespace, which is also that of objects without one', async () => {
    const { create } = await plan([service(), service({}, { namespace: 'other' })], '-n', 'shop');
    expect(create.map((each: any) => each.metadata.namespace)).toEqual(['shop', 'shop']);
  });

  it('says what the input lacks', async () => {
    expect((await troupeOn([service(), pod(1)], 'plan')).stderr).toContain('the input has no Nodes');
    expect((await troupeOn([service()], 'plan')).stderr).toContain('the input has no Pods');
  });
});
