import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { aPod, aService } from '../../src/testing.ts';
import { Folder } from '../cli/folder.ts';
import { failingPod } from '../observe/outages/failing-pod.ts';

const block = (language) =>
  new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(readFileSync('README.md', 'utf8'))[1];

function folderWith(objects) {
  const folder = new Folder().write({ 'in.json': JSON.stringify(objects), 'peers.ts': block('ts') });
  onTestFinished(() => folder.remove());
  return folder;
}

test('the README shows what check prints', async () => {
  const inShop = (object) => ({ ...object, metadata: { ...object.metadata, namespace: 'shop' } });
  const ofCart = (name) => ({ ...failingPod(name, 'oom'), metadata: { name, labels: { app: 'cart' } } });
  const objects = [aService('web'), aPod('web-1'), aService('cart'), ofCart('cart-1'), ofCart('cart-2')];
  const { stdout } = await folderWith(objects.map(inShop)).troupe('check', '-n', 'shop', '-f', 'in.json');
  // A cluster's objects have no file and line.
  expect(`$ troupe check -n shop\n${stdout.replace(/ +in\.json:\d+/, '')}`).toBe(block('console'));
});

test("the README's operator lists a Service's Pods in a ConfigMap", async () => {
  const folder = folderWith([aService('web'), aPod('web-1', { ip: '10.0.0.1' }), aPod('web-2', { ip: '10.0.0.2' })]);
  const { stdout } = await folder.troupe('plan', '--actor=peers.ts', '--controllers=peers', '-f=in.json', '-o=json');
  expect(JSON.parse(stdout).create).toMatchObject([
    { kind: 'ConfigMap', metadata: { name: 'web' }, data: { peers: '10.0.0.1,10.0.0.2' } },
  ]);
});
