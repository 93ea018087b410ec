import { fileURLToPath } from 'node:url';
import { afterAll, expect, it } from 'vitest';
import { Folder } from './folder.ts';

const folder = new Folder();
afterAll(() => folder.remove());

const object = (kind, metadata, more = {}) => ({ apiVersion: 'v1', kind, metadata, ...more });
const file = (name, ...items) => (
  folder.write({ [name]: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) }), name
);
const example = (name) => [
  `--controllers=${name}`,
  `--actor=${fileURLToPath(new URL(`../../actors/examples/${name}.ts`, import.meta.url))}`,
];

it.concurrent("plan holds files to a kind's selectors, and shows children in other namespaces", async () => {
  const input = file(
    'secrets.json',
    object('Namespace', { name: 'shop', labels: { 'example.com/reflect-from': 'default' } }),
    object('Secret', { name: 'offered', labels: { 'example.com/reflect': 'true' } }),
    object('Secret', { name: 'private' }),
  );
  const { stdout } = await folder.troupe('plan', '-f', input, '-o', 'json', ...example('reflector'));
  expect(JSON.parse(stdout).create).toMatchObject([{ metadata: { namespace: 'shop', name: 'offered' } }]);
});

it.concurrent('plan shows the fields that would be set', async () => {
  const metadata = { name: 'web', annotations: { 'example.com/reload': 'true' } };
  const input = file(
    'web.json',
    object('Deployment', metadata, {
      apiVersion: 'apps/v1',
      spec: { template: { spec: { containers: [{ name: 'web' }] } } },
    }),
  );
  const { stdout } = await folder.troupe('plan', '-f', input, ...example('reloader'));
  expect(stdout).toMatch(/^\s*\+.*example\.com\/config/m);
});

it.concurrent('explain and plan name a finalizer that no type removes', async () => {
  const metadata = { name: 'web', finalizers: ['kube-troupe.dev/dns'], deletionTimestamp: '2025-01-01T00:00:00Z' };
  const input = file('service.json', object('Service', metadata, { spec: { ports: [{ port: 80 }] } }));
  folder.write({
    'dns.js': `import { defineActor, serviceKind } from 'kube-troupe';
      export default defineActor({ name: 'dns', subject: serviceKind, desired: () => ({}), finalize() {} });`,
  });
  const said = 'No type here removes its finalizer kube-troupe.dev/dns, which holds up its deletion.';
  const explain = async (...flags) =>
    (await folder.troupe('explain', 'web', '-f', input, '-o', 'json', ...flags)).stdout;
  expect(await explain()).toContain(said);
  expect(await explain('--actor=dns.js')).toMatch(/^(?![^]*UnownedFinalizer)[^]*"findings"/);
  expect((await folder.troupe('plan', '-f', input)).stderr).toContain(`Service default/web: ${said}`);
});
